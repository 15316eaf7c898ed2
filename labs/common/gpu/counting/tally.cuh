// What the counting kernels share: where the counts of a round of samples go.
#pragma once

#include "common/gpu/counting/binner.h"
#include "common/gpu/launch.cuh"

namespace cudalabs {

struct Tally {
  uint32_t bins;
  uint32_t *counts;         // Of the bins and the reject slots, as `pairs`; zero before a round.
  const uint32_t *is_open;  // If not null, and zero, every bin is full and the round is skipped.

  __host__ __device__ uint32_t slots() const { return bins + reject_slots; }
  __host__ __device__ uint32_t pairs() const { return (slots() + 1) / 2; }
  size_t bytes() const { return pairs() * sizeof(uint64_t); }

  __device__ bool is_finished() const { return is_open != nullptr && *is_open == 0; }
  __device__ void add(uint32_t slot, uint32_t count) const {
    if (count != 0) atomicAdd(&counts[slot], count);
  }

  // No count reaches 2^32, so one addition serves two slots. A kernel uses this or `add`, not both.
  __device__ void add_pair(uint32_t pair, uint64_t both) const {
    if (both != 0) atomic_add(reinterpret_cast<uint64_t *>(counts) + pair, both);
  }
};

// A block visits each index below `count`. Blocks start at different ones, so that they do not all
// queue for the same counters.
template <class Visit>
__device__ void for_each_staggered(uint32_t count, Visit visit) {
  const uint32_t first = blockIdx.x * blockDim.x % count / warp_size * warp_size;
  for (uint32_t i = first + threadIdx.x; i < first + count; i += blockDim.x)
    visit(i < count ? i : i - count);
}

}  // namespace cudalabs
