// The classic tiles, with a long K shared among blocks when C alone would leave the GPU idle.
// Integer sums are exact in any order, so atomics give the same result every time.
#include "matmul/library/thin_product.cuh"

#include "common/gpu/launch.cuh"

namespace cudalabs::matmul {
namespace {

constexpr size_t shortest_share = 256;

// The blocks of a grid lie in rows over C, each on a square of `side` elements.
struct BlockOrigin {
  __device__ BlockOrigin(const Product &product, unsigned side) {
    const unsigned across = ceil_div(product.n, side);
    row = size_t{blockIdx.x / across} * side;
    column = size_t{blockIdx.x % across} * side;
  }
  size_t row, column;
};

unsigned blocks_over(const Product &product, unsigned side) {
  return ceil_div(product.m, side) * ceil_div(product.n, side);
}

constexpr unsigned tile_side = 16;

// This thread's element of C, summed over K from `begin` up to `end`.
__device__ uint32_t sum_through_shared_tiles(const Product &product, size_t row, size_t column,
                                             size_t begin, size_t end) {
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

__global__ void multiply_share_of_k(Product product, size_t share) {
  const BlockOrigin origin(product, tile_side);
  const size_t row = origin.row + threadIdx.y;
  const size_t column = origin.column + threadIdx.x;
  const size_t begin = blockIdx.y * share;
  const uint32_t sum =
      sum_through_shared_tiles(product, row, column, begin, min(begin + share, product.k));
  if (gridDim.y == 1) {
    product.set_c(row, column, sum);
  } else if (row < product.m && column < product.n) {
    atomicAdd(&product.c[row * product.ldc + column], static_cast<int32_t>(sum));
  }
}

}  // namespace

cudaError_t multiply_thin(const Product &product, cudaStream_t stream) {
  const unsigned tiles = blocks_over(product, tile_side);
  if (tiles == 0) return cudaSuccess;
  const bool can_clear = product.ldc * sizeof(int32_t) <= max_copy_pitch;
  const size_t to_fill_gpu = can_clear ? resident_blocks(tile_side * tile_side) / tiles : 1;
  const size_t shares = std::max<size_t>(1, std::min(to_fill_gpu, product.k / shortest_share));
  if (shares > 1) {
    RETURN_IF_FAILED(cudaMemset2DAsync(product.c, product.ldc * sizeof(int32_t), 0,
                                       product.n * sizeof(int32_t), product.m, stream));
  }
  const size_t share = round_up(ceil_div(product.k, shares), tile_side);
  multiply_share_of_k<<<dim3(tiles, shares), dim3(tile_side, tile_side), 0, stream>>>(product,
                                                                                      share);
  return cudaGetLastError();
}

}  // namespace cudalabs::matmul
