// A block's own histogram in shared memory, in its plainest form.
#pragma once

#include <cstdint>

#include "common/gpu/launch.cuh"

namespace cudalabs {

template <unsigned Bins>
class BlockTable {
 public:
  __device__ void clear() {
    for (unsigned bin = threadIdx.x; bin < Bins; bin += blockDim.x) counts_[bin] = 0;
    __syncthreads();  // No thread may count before every bin is clear.
  }

  __device__ void add(uint32_t bin) { atomicAdd(&counts_[bin], 1); }

  __device__ void merge_into(uint64_t *totals) const {
    __syncthreads();  // No thread may merge before every value is counted.
    for (unsigned bin = threadIdx.x; bin < Bins; bin += blockDim.x) {
      if (counts_[bin] != 0) atomic_add(&totals[bin], counts_[bin]);
    }
  }

 private:
  uint32_t counts_[Bins];  // Enough while one block sees fewer than 2^32 values.
};

}  // namespace cudalabs
