// Rung 1: one thread for each element of C, which reads its row and its column from global memory.
//
// Bottleneck: two loads for every multiplication, though a block's threads want the same values.
#include "opt_matmul.h"

namespace {

constexpr unsigned side = 16;  // A block computes this square of C.

__global__ void multiply(Product p) {
  // The blocks lie in rows over C. They are numbered in x alone, since y stops at 65,535.
  const unsigned across = (p.n + side - 1) / side;
  const size_t first_row = size_t{blockIdx.x / across} * side;
  const size_t first_column = size_t{blockIdx.x % across} * side;
  const size_t row = first_row + threadIdx.y;
  const size_t column = first_column + threadIdx.x;

  uint32_t sum = 0;  // Unsigned, so that it wraps.
  for (size_t i = 0; i < p.k; ++i) sum += p.a_at(row, i) * p.b_at(i, column);
  p.set_c(row, column, sum);
}

}  // namespace

size_t opt_matmul_workspace_bytes(size_t /*m*/, size_t /*n*/, size_t /*k*/) { return 0; }

cudaError_t opt_matmul(const Product &product, void * /*workspace*/, size_t /*workspace_bytes*/,
                       cudaStream_t stream) {
  const size_t blocks = ((product.m + side - 1) / side) * ((product.n + side - 1) / side);
  if (blocks > 0) multiply<<<blocks, dim3(side, side), 0, stream>>>(product);
  return cudaGetLastError();
}
