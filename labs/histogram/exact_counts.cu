#include "histogram/exact_counts.h"

#include "common/gpu/shared_counts.cuh"

namespace cudalabs::histogram {
namespace {

__global__ void __launch_bounds__(tile_threads, 1)
    add_counts(Tiling<uint32_t> input, unsigned long long *counts, uint32_t *tile_queue) {
  __shared__ SharedCounts<tile_threads, 8> table;
  const uint64_t count = count_tiles(input, tile_queue, table);
  if (count != 0) atomicAdd(&counts[threadIdx.x], count);
}

}  // namespace

cudaError_t add_exact_counts(const uint32_t *ids, size_t size, uint64_t *counts,
                             uint32_t *tile_queue, cudaStream_t stream) {
  const Tiling<uint32_t> tiling(ids, size);
  add_counts<<<tiling.blocks(), tile_threads, 0, stream>>>(
      tiling, reinterpret_cast<unsigned long long *>(counts), tile_queue);
  return cudaGetLastError();
}

}  // namespace cudalabs::histogram
