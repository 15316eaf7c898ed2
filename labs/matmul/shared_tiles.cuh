// The classic step: a block of 16 by 16 threads walks along K, a tile of A and of B at a time.
#pragma once

#include "common/gpu/launch.cuh"
#include "matmul/product.h"

namespace cudalabs::matmul {

// The blocks of a grid lie in rows over C, each on a square of `side` elements.
struct BlockOrigin {
  __device__ BlockOrigin(const Product &product, unsigned side) {
    const unsigned across = ceil_div(product.n, side);
    row = size_t{blockIdx.x / across} * side;
    column = size_t{blockIdx.x % across} * side;
  }
  size_t row, column;
};

inline unsigned blocks_over(const Product &product, unsigned side) {
  return ceil_div(product.m, side) * ceil_div(product.n, side);
}

constexpr unsigned tile_side = 16;

// This thread's element of C, summed over K from `begin` up to `end`.
__device__ inline uint32_t sum_through_shared_tiles(const Product &product, size_t row,
                                                    size_t column, size_t begin, size_t end) {
  __shared__ uint32_t a[tile_side][tile_side];
  __shared__ uint32_t b[tile_side][tile_side];
  const int x = threadIdx.x;
  const int y = threadIdx.y;

  // Outside A and B, the tiles get zeros.
  const int32_t *from_a = product.a + row * product.lda + begin + x;
  const int32_t *from_b = product.b + (begin + y) * product.ldb + column;
  uint32_t sum = 0;
  for (auto left = static_cast<int>(end - begin); left > 0; left -= tile_side) {
    a[y][x] = row < product.m && x < left ? *from_a : 0;
    b[y][x] = column < product.n && y < left ? *from_b : 0;
    from_a += tile_side;
    from_b += tile_side * product.ldb;
    __syncthreads();  // Both tiles are whole.
    for (unsigned i = 0; i < tile_side; ++i) sum += a[y][i] * b[i][x];
    __syncthreads();  // Nobody still reads them.
  }
  return sum;
}

}  // namespace cudalabs::matmul
