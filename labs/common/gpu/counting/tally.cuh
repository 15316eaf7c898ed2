// A Tally is the 32-bit counters in global memory that every counting kernel adds to. It holds one
// round: a part of the input that is too short to overflow a counter.
#pragma once

#include "common/gpu/counting/binner.h"
#include "common/gpu/launch.cuh"

namespace cudalabs {

struct Tally {
  uint32_t bins;
  uint32_t *counts;  // One for each slot, padded to whole pairs. Zero before a round.
  const uint32_t *is_open = nullptr;  // Optional. Zero there means: skip the round.

  __host__ __device__ uint32_t slots() const { return bins + reject_slots; }
  __host__ __device__ uint32_t pairs() const { return (slots() + 1) / 2; }
  size_t bytes() const { return pairs() * sizeof(uint64_t); }

  __device__ bool is_finished() const { return is_open != nullptr && *is_open == 0; }
  __device__ void add(uint32_t slot, uint32_t count) const {
    if (count != 0) atomicAdd(&counts[slot], count);
  }

  // Adds to two neighbouring slots with one 64-bit atomic. No count reaches 2^32, so nothing
  // carries from one into the other. A kernel must not use both this and `add`.
  __device__ void add_pair(uint32_t pair, uint64_t both) const {
    if (both != 0) atomic_add(reinterpret_cast<uint64_t *>(counts) + pair, both);
  }
};

// The block's threads together call `visit` on each index below `count`. Each block starts at a
// different index, so that the blocks do not all contend for the same counters.
template <class Visit>
__device__ void for_each_staggered(uint32_t count, Visit visit) {
  const uint32_t first = blockIdx.x * blockDim.x % count / warp_size * warp_size;
  for (uint32_t i = first + threadIdx.x; i < first + count; i += blockDim.x)
    visit(i < count ? i : i - count);
}

}  // namespace cudalabs
