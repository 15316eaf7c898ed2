// The classic tiles. A thread has only one sum, so even a tiny product spreads over the GPU.
#include "matmul/library/pieces.cuh"
#include "matmul/library/thin_product.cuh"

namespace cudalabs::matmul {
namespace {

constexpr unsigned side = 16;

template <class P>
__global__ void add_tiles(P product, Pieces pieces) {
  __shared__ Word<P> a[side][side];
  __shared__ Word<P> b[side][side];
  const Piece piece = pieces[blockIdx.x];
  const unsigned x = threadIdx.x, y = threadIdx.y;
  const uint32_t row = piece.row + y, column = piece.column + x;

  // Outside A and B, the tiles get zeros. Each pair is fetched while the one before it is used.
  Word<P> of_a = product.a_at(row, piece.begin + x), of_b = product.b_at(piece.begin + y, column);
  Word<P> sum = 0;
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

template <class P>
cudaError_t multiply_by_tiles(const P &product, cudaStream_t stream) {
  const Pieces pieces(product, {side, side, side, 256}, resident_blocks(side * side));
  RETURN_IF_FAILED(pieces.prepare(product, stream));
  add_tiles<<<pieces.count(), dim3(side, side), 0, stream>>>(product, pieces);
  return cudaGetLastError();
}

template cudaError_t multiply_by_tiles(const Product &, cudaStream_t);
template cudaError_t multiply_by_tiles(const ProductI64 &, cudaStream_t);

}  // namespace cudalabs::matmul
