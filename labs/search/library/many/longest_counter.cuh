// Counts how often each keyword is the longest match at a position. Frequent keywords are
// privatized in shared memory, and the others use global atomics.
#pragma once

#include "common/gpu/counting/claimed_counters.cuh"
#include "common/gpu/launch.cuh"

namespace cudalabs::search {

// It does nothing if `longest_counts` is null.
class LongestCounter {
 public:
  // Every thread of the block must construct this, and later call `flush`.
  __device__ LongestCounter(uint64_t *longest_counts, uint32_t *shared)
      : longest_counts_(longest_counts), frequent_(shared) {
    if (longest_counts_ != nullptr) frequent_.clear();
  }

  __device__ void add(uint32_t keyword) const {
    if (longest_counts_ != nullptr && !frequent_.try_to_add(keyword, 1))
      atomic_add(&longest_counts_[keyword], 1);
  }

  __device__ void flush() const {
    if (longest_counts_ == nullptr) return;
    frequent_.flush(
        [&](uint32_t keyword, uint32_t count) { atomic_add(&longest_counts_[keyword], count); });
  }

 private:
  uint64_t *longest_counts_;
  ClaimedCounters frequent_;
};

}  // namespace cudalabs::search
