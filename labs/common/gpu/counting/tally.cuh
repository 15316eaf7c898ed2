// What the counting kernels share: where the counts of a round of samples go.
#pragma once

#include "common/gpu/counting/binner.h"
#include "common/gpu/launch.cuh"

namespace cudalabs {

struct Tally {
  uint32_t bins;
  uint32_t *counts;         // Of the bins and the reject slots; zero before a round.
  const uint32_t *is_open;  // If not null, and zero, every bin is full and the round is skipped.

  __host__ __device__ uint32_t slots() const { return bins + reject_slots; }
  __device__ bool is_finished() const { return is_open != nullptr && *is_open == 0; }
  __device__ void add(uint32_t slot, uint32_t count) const {
    if (count != 0) atomicAdd(&counts[slot], count);
  }
};

}  // namespace cudalabs
