// Counters that are found by a value's hash: a block's own, and those that all blocks share.
#pragma once

#include "mode/library/hash.cuh"
#include "mode/library/mode_call.cuh"

namespace cudalabs::mode {

// In shared memory. The key 0 marks a free entry, so the value 0 has a counter after the others.
class BlockTable {
 public:
  static constexpr size_t bytes(unsigned bits) { return (2 * sizeof(uint32_t) << bits) + 16; }

  // `memory` is zero. Each block hashes in its own way, so no value is unlucky in all of them.
  __device__ BlockTable(uint32_t *memory, unsigned bits, unsigned most_probes, uint32_t seed)
      : keys_(memory),
        counts_(memory + (1 << bits)),
        bits_(bits),
        most_probes_(most_probes),
        multiplier_(scrambled(seed + blockIdx.x) | 1) {}

  // These two return whether they counted the value. A barrier lies between uses of the one and
  // of the other, since the first reads keys without atomics.
  __device__ bool add_if_known(uint32_t value) const {
    return add(value, [](const uint32_t &key) { return key; });
  }
  __device__ bool add_if_room(uint32_t value) const {
    return add(value, [value](uint32_t &key) {
      const uint32_t before = atomicCAS(&key, 0, value);
      return before == 0 ? value : before;
    });
  }

  // The first entry in use of `entry`, `entry + blockDim.x` and so on. Past the end, it is none.
  __device__ unsigned next_in_use(unsigned entry) const {
    while (has(entry) && counts_[entry] == 0) entry += blockDim.x;
    return entry;
  }
  __device__ bool has(unsigned entry) const { return entry <= size(); }
  __device__ uint32_t value(unsigned entry) const { return entry < size() ? keys_[entry] : 0; }
  __device__ uint32_t count(unsigned entry) const { return counts_[entry]; }

  // Of this thread's entries.
  __device__ Score best() const {
    Score best = 0;
    for (unsigned i = threadIdx.x; has(i); i += blockDim.x)
      best = max(best, score_of(value(i), count(i)));
    return best;
  }

 private:
  __device__ unsigned size() const { return 1 << bits_; }

  template <class KeyIn>
  __device__ bool add(uint32_t value, KeyIn key_in) const {
    const uint32_t hash = scrambled(value, multiplier_);
    unsigned entry = value == 0 ? size() : hash >> (32 - bits_);
    for (unsigned probes = 1; value != 0; ++probes) {
      const uint32_t key = key_in(keys_[entry]);
      if (key == value) break;
      if (key == 0 || probes == most_probes_) return false;
      entry = (entry + (hash >> 4 | 1)) & (size() - 1);
    }
    atomicAdd(&counts_[entry], 1);
    return true;
  }

  uint32_t *keys_, *counts_;
  unsigned bits_, most_probes_;
  uint32_t multiplier_;
};

// In global memory, and zero at first. An entry is a value, and below it a count.
struct GlobalTable {
  unsigned long long *entries;
  uint32_t size, most_probes;
};

// One thread's additions to that. The last addition to a counter sees the value's whole count, so
// the table is never searched for the mode.
class Totals {
 public:
  __device__ Totals(const GlobalTable &table, uint32_t seed) : table_(table), seed_(seed) {}

  __device__ Score best() const { return best_; }
  __device__ bool is_full() const { return is_full_; }

  __device__ void add(uint32_t value) {
    while (!probe(value, 1)) {
    }
  }

  // In one loop, so that no lane waits while another probes on. A whole block calls this.
  __device__ void add_all(const BlockTable &block) {
    for (unsigned entry = block.next_in_use(threadIdx.x); block.has(entry);) {
      const bool is_done = probe(block.value(entry), block.count(entry));
      entry = block.next_in_use(is_done ? entry + blockDim.x : entry);
    }
  }

 private:
  // Tries the value's next entry. Returns whether that was the last try.
  __device__ bool probe(uint32_t value, uint32_t count) {
    if (is_full_) return true;
    const uint32_t hash = scrambled(scrambled(value) + seed_ + probes_);
    unsigned long long *entry = &table_.entries[__umulhi(hash, table_.size)];
    const uint64_t before = atomicCAS(entry, 0, uint64_t{value} << 32 | count);
    if (before != 0 && before >> 32 != value) return is_full_ = ++probes_ == table_.most_probes;
    if (before != 0) count += atomicAdd(entry, count);
    best_ = max(best_, score_of(value, count));
    probes_ = 0;
    return true;
  }

  const GlobalTable &table_;
  uint32_t seed_;
  uint32_t probes_ = 0;
  Score best_ = 0;
  bool is_full_ = false;
};

}  // namespace cudalabs::mode
