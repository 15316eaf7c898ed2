// Counters that are found by a value's hash: a block's own, and those that all blocks share.
#pragma once

#include "mode/library/hash.cuh"
#include "mode/library/wide_score.cuh"

namespace cudalabs::mode {

// Takes a free entry for `value`. Returns what was there before.
__device__ inline uint32_t claim(uint32_t *key, uint32_t value) { return atomicCAS(key, 0, value); }
__device__ inline uint64_t claim(uint64_t *key, uint64_t value) {
  return atomicCAS(reinterpret_cast<unsigned long long *>(key), 0, value);
}

// In shared memory. The key 0 marks a free entry, so the value 0 has a counter after the others.
template <class Key>
class BlockTable {
 public:
  static constexpr size_t bytes(unsigned bits) {
    return ((sizeof(Key) + sizeof(uint32_t)) << bits) + 16;
  }

  // `memory` is zero. Each block hashes in its own way, so no value is unlucky in all of them.
  __device__ BlockTable(Key *memory, unsigned bits, unsigned most_probes, uint32_t seed)
      : keys_(memory),
        counts_(reinterpret_cast<uint32_t *>(memory + (1 << bits))),
        bits_(bits),
        most_probes_(most_probes),
        multiplier_(scrambled(seed + blockIdx.x) | 1) {}

  // These two return whether they counted the value. A barrier lies between uses of the one and
  // of the other, since the first reads keys without atomics.
  __device__ bool add_if_known(Key value) const {
    return add(value, [](const Key &key) { return key; });
  }
  __device__ bool add_if_room(Key value) const {
    return add(value, [value](Key &key) {
      const Key before = claim(&key, value);
      return before == 0 ? value : before;
    });
  }

  // The first entry in use of `entry`, `entry + blockDim.x` and so on. Past the end, it is none.
  __device__ unsigned next_in_use(unsigned entry) const {
    while (has(entry) && counts_[entry] == 0) entry += blockDim.x;
    return entry;
  }
  __device__ bool has(unsigned entry) const { return entry <= size(); }
  __device__ Key value(unsigned entry) const { return entry < size() ? keys_[entry] : 0; }
  __device__ uint32_t count(unsigned entry) const { return counts_[entry]; }

  // Of this thread's entries.
  __device__ ScoreOf<Key> best() const {
    ScoreOf<Key> best = 0;
    for (unsigned i = threadIdx.x; has(i); i += blockDim.x)
      best = std::max(best, score_of(value(i), count(i)));
    return best;
  }

 private:
  __device__ unsigned size() const { return 1 << bits_; }

  template <class KeyIn>
  __device__ bool add(Key value, KeyIn key_in) const {
    const uint32_t hash = scrambled(value, multiplier_);
    unsigned entry = value == 0 ? size() : hash >> (32 - bits_);
    for (unsigned probes = 1; value != 0; ++probes) {
      const Key key = key_in(keys_[entry]);
      if (key == value) break;
      if (key == 0 || probes == most_probes_) return false;
      entry = (entry + (hash >> 4 | 1)) & (size() - 1);
    }
    atomicAdd(&counts_[entry], 1);
    return true;
  }

  Key *keys_;
  uint32_t *counts_;
  unsigned bits_, most_probes_;
  uint32_t multiplier_;
};

// In global memory, and zero at first.
struct GlobalTable {
  uint64_t *words;
  uint32_t size, most_probes;

  // These try the entry that `salt` picks. They return the value's count so far, or 0 if another
  // value has that entry.

  // An entry is a word: a value, and below it a count.
  __device__ uint32_t add(uint32_t value, uint32_t count, uint32_t salt) const {
    uint64_t *entry = &words[__umulhi(scrambled(scrambled(value) + salt), size)];
    const uint64_t before = claim(entry, uint64_t{value} << 32 | count);
    if (before == 0) return count;
    return before >> 32 == value ? count + atomic_add(entry, count) : 0;
  }

  // An entry is two words. The key 0 marks a free one, so the first is kept for the value 0.
  __device__ uint32_t add(uint64_t value, uint32_t count, uint32_t salt) const {
    const uint32_t hash = scrambled(value, scrambled(salt) | 1);
    uint64_t *entry = &words[value == 0 ? 0 : 2 + 2 * __umulhi(hash, size - 1)];
    const uint64_t before = claim(entry, value);
    return before == 0 || before == value ? count + atomic_add(entry + 1, count) : 0;
  }

  // After those entries, there is room for the best score of each block.
  __device__ WideScore *wide_scores() const { return reinterpret_cast<WideScore *>(words) + size; }
};

// One thread's additions to that. The last addition to a counter sees the value's whole count, so
// the table is never searched for the mode.
template <class Key>
class Totals {
 public:
  __device__ Totals(const GlobalTable &table, uint32_t seed) : table_(table), seed_(seed) {}

  __device__ ScoreOf<Key> best() const { return best_; }
  __device__ bool is_full() const { return is_full_; }

  __device__ void add(Key value) {
    while (!probe(value, 1)) {
    }
  }

  // In one loop, so that no lane waits while another probes on. A whole block calls this.
  __device__ void add_all(const BlockTable<Key> &block) {
    for (unsigned entry = block.next_in_use(threadIdx.x); block.has(entry);) {
      const bool is_done = probe(block.value(entry), block.count(entry));
      entry = block.next_in_use(is_done ? entry + blockDim.x : entry);
    }
  }

 private:
  // Tries the value's next entry. Returns whether that was the last try.
  __device__ bool probe(Key value, uint32_t count) {
    if (is_full_) return true;
    const uint32_t total = table_.add(value, count, seed_ + probes_);
    if (total == 0) return is_full_ = ++probes_ == table_.most_probes;
    best_ = std::max(best_, score_of(value, total));
    probes_ = 0;
    return true;
  }

  const GlobalTable &table_;
  uint32_t seed_;
  uint32_t probes_ = 0;
  ScoreOf<Key> best_ = 0;
  bool is_full_ = false;
};

}  // namespace cudalabs::mode
