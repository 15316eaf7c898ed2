// A row of C is a sum of B's rows, each times one value of A. A warp makes 512 bytes of a few
// rows, so that every load of B and every store is whole and in order, at any alignment.
#include "matmul/library/load_or_zero.cuh"
#include "matmul/library/pieces.cuh"
#include "matmul/library/thin_product.cuh"

namespace cudalabs::matmul {
namespace {

constexpr unsigned threads = 256;
#if __CUDA_ARCH__ >= 800
[[maybe_unused]] constexpr unsigned most_resident = 5;
#else
[[maybe_unused]] constexpr unsigned most_resident = 4;  // An SM of sm_75 holds 1024 threads.
#endif
constexpr unsigned warps = threads / warp_size;
constexpr unsigned in_flight = 4;  // Rows of B.

// A lane's columns are a warp's width apart.
template <unsigned Rows, unsigned LaneColumns, class P>
__global__ void __launch_bounds__(threads, Rows == 1 ? most_resident : 4)
    add_rows(P product, Pieces pieces) {
  if (grid_thread() / warp_size >= pieces.count()) return;
  const Piece piece = pieces[grid_thread() / warp_size];
  const uint32_t column = piece.column + threadIdx.x % warp_size;
  const uint32_t m = product.m, n = product.n;
  // Each lane fetches one value of A for the whole warp.
  const unsigned my_row = threadIdx.x / in_flight % Rows, my_k = threadIdx.x % in_flight;
  const Element<P> *a = product.a + min(piece.row + my_row, m - 1) * product.lda + my_k;
  const Element<P> *b = product.b + piece.begin * product.ldb + column;

  Word<P> sums[Rows][LaneColumns] = {};
  for (uint32_t k = piece.begin; k < piece.end; k += in_flight) {
    const Word<P> of_a = load_or_zero(k + my_k < piece.end, a + k);
    Word<P> of_b[in_flight][LaneColumns];
#pragma unroll
    for (unsigned i = 0; i < in_flight; ++i, b += product.ldb) {
#pragma unroll
      for (unsigned j = 0; j < LaneColumns; ++j)
        of_b[i][j] =
            load_or_zero(k + i < piece.end && column + j * warp_size < n, b + j * warp_size);
    }
#pragma unroll
    for (unsigned row = 0; row < Rows; ++row) {
#pragma unroll
      for (unsigned i = 0; i < in_flight; ++i) {
        const Word<P> factor = __shfl_sync(all_lanes, of_a, static_cast<int>(row * in_flight + i));
#pragma unroll
        for (unsigned j = 0; j < LaneColumns; ++j) sums[row][j] += factor * of_b[i][j];
      }
    }
  }

  if (!pieces.share_tiles() && piece.row + Rows <= m &&
      piece.column + LaneColumns * warp_size <= n) {
    Element<P> *c = product.c + piece.row * product.ldc + column;
#pragma unroll
    for (unsigned row = 0; row < Rows; ++row, c += product.ldc) {
#pragma unroll
      for (unsigned j = 0; j < LaneColumns; ++j)
        c[j * warp_size] = static_cast<Element<P>>(sums[row][j]);
    }
    return;
  }
#pragma unroll
  for (unsigned i = 0; i < Rows * LaneColumns; ++i) {
    const unsigned row = i / LaneColumns, j = i % LaneColumns;
    pieces.put(product, piece.row + row, column + j * warp_size, sums[row][j]);
  }
}

template <unsigned Rows, class P>
cudaError_t launch(const P &product, cudaStream_t stream) {
  constexpr unsigned lane_columns = 16 / sizeof(Word<P>);
  const Pieces pieces(product, {Rows, lane_columns * warp_size, in_flight, 16},
                      4 * resident_blocks(threads) * warps / Rows);
  RETURN_IF_FAILED(pieces.prepare(product, stream));
  add_rows<Rows, lane_columns>
      <<<ceil_div(pieces.count(), warps), threads, 0, stream>>>(product, pieces);
  return cudaGetLastError();
}

}  // namespace

template <class P>
cudaError_t multiply_by_rows(const P &product, cudaStream_t stream) {
  return product.m == 1 ? launch<1>(product, stream) : launch<4>(product, stream);
}

template cudaError_t multiply_by_rows(const Product &, cudaStream_t);
template cudaError_t multiply_by_rows(const ProductI64 &, cudaStream_t);

}  // namespace cudalabs::matmul
