// Rung 1: one thread for each element of C, which reads its row and its column from global memory.
//
// Bottleneck: two loads for every multiplication, though a block's threads want the same values.
#include "matmul/ladder/rungs.h"
#include "matmul/shared_tiles.cuh"

namespace cudalabs::matmul {
namespace {

__global__ void multiply_from_global_memory(Product product) {
  const BlockOrigin origin(product, tile_side);
  const size_t row = origin.row + threadIdx.y;
  const size_t column = origin.column + threadIdx.x;
  uint32_t sum = 0;
  for (size_t i = 0; i < product.k; ++i) sum += product.a_at(row, i) * product.b_at(i, column);
  product.set_c(row, column, sum);
}

}  // namespace

cudaError_t naive(const Product &product, void * /*workspace*/, size_t /*workspace_bytes*/,
                  cudaStream_t stream) {
  const unsigned blocks = blocks_over(product, tile_side);
  if (blocks > 0)
    multiply_from_global_memory<<<blocks, dim3(tile_side, tile_side), 0, stream>>>(product);
  return cudaGetLastError();
}

}  // namespace cudalabs::matmul
