// A block's own histogram in shared memory, which rung 2 introduces and the later rungs keep.
#pragma once

#include "histogram/ladder/rungs.h"

namespace cudalabs::histogram {

class BlockTable {
 public:
  __device__ void clear() {
    for (unsigned bin = threadIdx.x; bin < Totals::bins; bin += blockDim.x) counts_[bin] = 0;
    __syncthreads();  // No thread may count before every bin is clear.
  }

  __device__ void add(uint32_t id) { atomicAdd(&counts_[id], 1); }

  __device__ void merge_into(Totals *totals) const {
    __syncthreads();  // No thread may merge before every ID is counted.
    for (unsigned bin = threadIdx.x; bin < Totals::bins; bin += blockDim.x) {
      if (counts_[bin] != 0) atomicAdd(&totals->counts[bin], counts_[bin]);
    }
  }

 private:
  uint32_t counts_[Totals::bins];  // Enough while one block sees fewer than 2^32 IDs.
};

}  // namespace cudalabs::histogram
