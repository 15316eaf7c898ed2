// The hash table in global memory, to which the blocks of by_hashing.cu add their own. It uses open
// addressing.
#pragma once

#include "mode/library/block_table.cuh"

namespace cudalabs::mode {

// The table that all blocks share, in global memory. It starts as zeros.
struct GlobalTable {
  uint64_t *words;
  uint32_t size, most_probes;

  // Each `add` probes one entry, which the value and `salt` pick. It returns the value's count so
  // far, or 0 if another value has that entry.

  // For int32, an entry is one word, with the value in its high half and the count in its low half.
  __device__ uint32_t add(uint32_t value, uint32_t count, uint32_t salt) const {
    uint64_t *entry = &words[__umulhi(scrambled(scrambled(value) + salt), size)];
    const uint64_t before = claim(entry, uint64_t{value} << 32 | count);
    if (before == 0) return count;
    return before >> 32 == value ? count + atomic_add(entry, count) : 0;
  }

  // For int64, an entry is two words: a key and a count. The key 0 marks a free entry, so the first
  // entry is reserved for the value 0.
  __device__ uint32_t add(uint64_t value, uint32_t count, uint32_t salt) const {
    const uint32_t hash = scrambled(value, scrambled(salt) | 1);
    uint64_t *entry = &words[value == 0 ? 0 : 2 + 2 * __umulhi(hash, size - 1)];
    const uint64_t before = claim(entry, value);
    return before == 0 || before == value ? count + atomic_add(entry + 1, count) : 0;
  }

  // After those entries, there is room for the best score of each block.
  __device__ WideScore *wide_scores() const { return reinterpret_cast<WideScore *>(words) + size; }
};

// Makes one thread's additions to the global table, and keeps the best score that they saw. The
// last addition to a counter sees the value's whole count, so the table is never searched for the
// mode.
template <class Key>
class GlobalAdder {
 public:
  __device__ GlobalAdder(const GlobalTable &table, uint32_t seed) : table_(table), seed_(seed) {}

  __device__ ScoreOf<Key> best() const { return best_; }
  __device__ bool is_full() const { return is_full_; }

  __device__ void add(Key value) {
    while (!probe(value, 1)) {
    }
  }

  // Adds a block's table. The whole block calls this. Probes and entries share one loop, so that no
  // lane waits while another probes on.
  __device__ void add_all(const BlockTable<Key> &block) {
    for (unsigned entry = block.next_in_use(threadIdx.x); block.has(entry);) {
      const bool is_done = probe(block.value(entry), block.count(entry));
      entry = block.next_in_use(is_done ? entry + blockDim.x : entry);
    }
  }

 private:
  // Probes the value's next entry. Returns true if the value is counted, or if the table is too
  // full to go on.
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
