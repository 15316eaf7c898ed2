// Prefix sums over a warp, and over a block whose size is known only at run time.
#pragma once

#include "common/gpu/launch.cuh"

namespace cudalabs {

// An exclusive prefix sum across the warp, which must all call it. `total` gets the whole sum.
template <class T>
__device__ T sum_in_lower_lanes(T value, T &total) {
  T through = value;
#pragma unroll
  for (unsigned step = 1; step < warp_size; step *= 2) {
    const T lower = __shfl_up_sync(all_lanes, through, step);
    if (threadIdx.x % warp_size >= step) through += lower;
  }
  total = __shfl_sync(all_lanes, through, warp_size - 1);
  return through - value;
}

// The same across the block, which must pass a barrier before it calls this again.
__device__ inline uint32_t sum_in_lower_threads(uint32_t value, uint32_t &total) {
  __shared__ uint32_t of_warps[warp_size];
  const unsigned lane = threadIdx.x % warp_size, warp = threadIdx.x / warp_size;
  const uint32_t before = sum_in_lower_lanes(value, total);
  if (lane == 0) of_warps[warp] = total;
  __syncthreads();
  const uint32_t before_warp =
      sum_in_lower_lanes(lane < blockDim.x / warp_size ? of_warps[lane] : 0, total);
  return __shfl_sync(all_lanes, before_warp, static_cast<int>(warp)) + before;
}

// Replaces each count in shared memory by the sum of those before it, and returns the sum of all.
// The whole block must call this. It ends with a barrier.
__device__ inline uint32_t scan_in_block(uint32_t *counts, uint32_t size) {
  const uint32_t each = (size + blockDim.x - 1) / blockDim.x;
  const uint32_t begin = min(threadIdx.x * each, size), end = min(begin + each, size);
  uint32_t sum = 0, total = 0;
  for (uint32_t i = begin; i < end; ++i) sum += counts[i];
  sum = sum_in_lower_threads(sum, total);
  for (uint32_t i = begin; i < end; ++i) {
    const uint32_t count = counts[i];
    counts[i] = sum;
    sum += count;
  }
  __syncthreads();
  return total;
}

}  // namespace cudalabs
