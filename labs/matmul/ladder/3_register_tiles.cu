// Rung 3: each thread keeps 8 by 8 sums in registers.
//
// It reads 8 values of A and 8 of B from shared memory and makes 64 multiplications of them, so the
// multipliers are at last what the kernel waits for. But a block now computes 128 by 128, so the
// default product of 512 has only 16 blocks, and is slower than in rung 2. Try --size 2048.
//
// Bottleneck: the ordinary cores' integer rate. The tensor cores multiply bytes 60 times as fast.
#include "opt_matmul.h"

namespace {

constexpr unsigned block_side = 16;  // In threads.
constexpr unsigned each = 8;
constexpr unsigned side = block_side * each;  // A block computes this square of C.
constexpr unsigned threads = block_side * block_side;

// The bounds make the compiler use few enough registers for two blocks to share an SM.
__global__ void __launch_bounds__(threads, 2) multiply(Product p) {
  __shared__ uint32_t a[side][block_side];
  __shared__ uint32_t b[block_side][side];
  // The blocks lie in rows over C. They are numbered in x alone, since y stops at 65,535.
  const unsigned across = (p.n + side - 1) / side;
  const size_t first_row = size_t{blockIdx.x / across} * side;
  const size_t first_column = size_t{blockIdx.x % across} * side;
  // A thread's rows and columns lie 16 apart, so neighbouring threads touch neighbouring words.
  const auto row = [](unsigned i) { return threadIdx.y + i * block_side; };
  const auto column = [](unsigned j) { return threadIdx.x + j * block_side; };

  uint32_t sums[each][each] = {};
  for (size_t start = 0; start < p.k; start += block_side) {
    for (unsigned i = 0; i < each; ++i) {
      a[row(i)][threadIdx.x] = p.a_at(first_row + row(i), start + threadIdx.x);
      b[threadIdx.y][column(i)] = p.b_at(start + threadIdx.y, first_column + column(i));
    }
    __syncthreads();  // Both tiles are whole.
    for (unsigned step = 0; step < block_side; ++step) {
      for (unsigned i = 0; i < each; ++i) {
        for (unsigned j = 0; j < each; ++j) sums[i][j] += a[row(i)][step] * b[step][column(j)];
      }
    }
    __syncthreads();  // Nobody still reads them.
  }
#pragma unroll  // An array stays in registers only if the compiler knows every index.
  for (unsigned i = 0; i < each; ++i) {
#pragma unroll
    for (unsigned j = 0; j < each; ++j)
      p.set_c(first_row + row(i), first_column + column(j), sums[i][j]);
  }
}

}  // namespace

size_t opt_matmul_workspace_bytes(size_t /*m*/, size_t /*n*/, size_t /*k*/) { return 0; }

cudaError_t opt_matmul(const Product &product, void * /*workspace*/, size_t /*workspace_bytes*/,
                       cudaStream_t stream) {
  const size_t blocks = ((product.m + side - 1) / side) * ((product.n + side - 1) / side);
  if (blocks > 0) multiply<<<blocks, dim3(block_side, block_side), 0, stream>>>(product);
  return cudaGetLastError();
}
