// Rung 2, the classic kernel: a block walks along K, with tiles of A and B in shared memory.
//
// Each value that comes from global memory now serves 16 threads.
//
// Bottleneck: every multiplication still takes two values from shared memory.
#include "opt_matmul.h"

namespace {

constexpr unsigned side = 16;  // A block computes this square of C.

__global__ void multiply(Product p) {
  __shared__ uint32_t a[side][side];
  __shared__ uint32_t b[side][side];
  // The blocks lie in rows over C. They are numbered in x alone, since y stops at 65,535.
  const unsigned across = (p.n + side - 1) / side;
  const size_t first_row = size_t{blockIdx.x / across} * side;
  const size_t first_column = size_t{blockIdx.x % across} * side;
  const size_t row = first_row + threadIdx.y;
  const size_t column = first_column + threadIdx.x;
  const int x = threadIdx.x, y = threadIdx.y;

  const int32_t *from_a = p.a + row * p.lda + x;
  const int32_t *from_b = p.b + y * p.ldb + column;
  uint32_t sum = 0;
  for (int left = p.k; left > 0; left -= side) {
    // Each thread fetches one value of each tile. Outside A and B, the tiles get zeros.
    a[y][x] = row < p.m && x < left ? *from_a : 0;
    b[y][x] = column < p.n && y < left ? *from_b : 0;
    from_a += side;
    from_b += side * p.ldb;
    __syncthreads();  // Both tiles are whole.
    for (unsigned i = 0; i < side; ++i) sum += a[y][i] * b[i][x];
    __syncthreads();  // Nobody still reads them.
  }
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
