// The classic tiles. A thread has only one sum, so even a tiny product spreads over the GPU.
#include "matmul/library/pieces.cuh"
#include "matmul/library/thin_product.cuh"

namespace cudalabs::matmul {
namespace {

constexpr unsigned side = 16;

__global__ void add_tiles(Product product, Pieces pieces) {
  __shared__ uint32_t a[side][side];
  __shared__ uint32_t b[side][side];
  const Piece piece = pieces[blockIdx.x];
  const unsigned x = threadIdx.x, y = threadIdx.y;
  const uint32_t row = piece.row + y, column = piece.column + x;

  // Outside A and B, the tiles get zeros. Each pair is fetched while the one before it is used.
  uint32_t of_a = product.a_at(row, piece.begin + x), of_b = product.b_at(piece.begin + y, column);
  uint32_t sum = 0;
  for (uint32_t k = piece.begin; k < piece.end; k += side) {
    a[y][x] = of_a;
    b[y][x] = of_b;
    of_a = product.a_at(row, k + side + x);
    of_b = product.b_at(k + side + y, column);
    __syncthreads();  // Both tiles are whole.
    for (unsigned i = 0; i < side; ++i) sum += a[y][i] * b[i][x];
    __syncthreads();  // Nobody still reads them.
  }
  pieces.put(product, row, column, sum);
}

}  // namespace

cudaError_t multiply_by_tiles(const Product &product, cudaStream_t stream) {
  const Pieces pieces(product, {side, side, side, 256}, resident_blocks(side * side));
  RETURN_IF_FAILED(pieces.prepare(product, stream));
  add_tiles<<<pieces.count(), dim3(side, side), 0, stream>>>(product, pieces);
  return cudaGetLastError();
}

}  // namespace cudalabs::matmul
