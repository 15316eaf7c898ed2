// Rung 2, the classic kernel: 16 by 16 tiles in shared memory (see shared_tiles.cuh).
//
// Each value that comes from global memory now serves 16 threads.
//
// Bottleneck: every multiplication still takes two values from shared memory.
#include "matmul/ladder/rungs.h"
#include "matmul/shared_tiles.cuh"

namespace cudalabs::matmul {
namespace {

__global__ void multiply_tiles(Product product) {
  const BlockOrigin origin(product, tile_side);
  const size_t row = origin.row + threadIdx.y;
  const size_t column = origin.column + threadIdx.x;
  product.set_c(row, column, sum_through_shared_tiles(product, row, column, 0, product.k));
}

}  // namespace

cudaError_t tiled(const Product &product, void * /*workspace*/, size_t /*workspace_bytes*/,
                  cudaStream_t stream) {
  const unsigned blocks = blocks_over(product, tile_side);
  if (blocks > 0) multiply_tiles<<<blocks, dim3(tile_side, tile_side), 0, stream>>>(product);
  return cudaGetLastError();
}

}  // namespace cudalabs::matmul
