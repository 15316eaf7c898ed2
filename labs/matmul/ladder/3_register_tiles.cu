// Rung 3: each thread keeps 8 by 8 sums in registers.
//
// It reads 8 values of A and 8 of B from shared memory and makes 64 multiplications of them, so the
// multipliers are at last what the kernel waits for.
//
// Bottleneck: the ordinary cores' integer rate. The tensor cores multiply bytes 60 times as fast.
#include "matmul/ladder/rungs.h"
#include "matmul/shared_tiles.cuh"

namespace cudalabs::matmul {
namespace {

constexpr unsigned each = 8;
constexpr unsigned side = tile_side * each;

__global__ void __launch_bounds__(tile_side *tile_side, 2) multiply_in_registers(Product product) {
  __shared__ uint32_t a[side][tile_side];
  __shared__ uint32_t b[tile_side][side];
  const BlockOrigin origin(product, side);
  // A thread's rows and columns lie 16 apart, so neighbouring threads touch neighbouring words.
  const auto row = [](unsigned i) { return threadIdx.y + i * tile_side; };
  const auto column = [](unsigned j) { return threadIdx.x + j * tile_side; };

  uint32_t sums[each][each] = {};
  for (size_t start = 0; start < product.k; start += tile_side) {
    for (unsigned i = 0; i < each; ++i) {
      a[row(i)][threadIdx.x] = product.a_at(origin.row + row(i), start + threadIdx.x);
      b[threadIdx.y][column(i)] = product.b_at(start + threadIdx.y, origin.column + column(i));
    }
    __syncthreads();
    for (unsigned step = 0; step < tile_side; ++step) {
      for (unsigned i = 0; i < each; ++i) {
        for (unsigned j = 0; j < each; ++j) sums[i][j] += a[row(i)][step] * b[step][column(j)];
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (unsigned i = 0; i < each; ++i) {
#pragma unroll
    for (unsigned j = 0; j < each; ++j)
      product.set_c(origin.row + row(i), origin.column + column(j), sums[i][j]);
  }
}

}  // namespace

cudaError_t register_tiles(const Product &product, void * /*workspace*/, size_t /*workspace_bytes*/,
                           cudaStream_t stream) {
  const unsigned blocks = blocks_over(product, side);
  if (blocks > 0) multiply_in_registers<<<blocks, dim3(tile_side, tile_side), 0, stream>>>(product);
  return cudaGetLastError();
}

}  // namespace cudalabs::matmul
