// Products that are tiny or have a short side, on the CUDA cores.
//
// A thin product waits for memory, and a tiny one for its launch. Arithmetic is the least of their
// time. So each method here is one kernel that reads A and B where they are, and needs no
// workspace. The four methods differ in how they divide C among the threads. multiply_thin, at the
// end, chooses one by shape, or else leaves the product to the tensor cores (in_registers.cu).
#include <bit>

#include "matmul/library/load_or_zero.cuh"
#include "matmul/library/methods.h"
#include "matmul/library/thin/pieces.cuh"

namespace cudalabs::matmul {
namespace {

constexpr unsigned threads = 256;

// By columns, for a narrow C and a very short K. A thread keeps a whole column of B in registers,
// and goes down that column of C. A block covers whole rows of C, so its stores are coalesced
// however narrow C is.

constexpr unsigned most_columns = threads / 2, most_terms = 4;
constexpr unsigned a_rows_in_flight = 8;

template <class P>
__global__ void __launch_bounds__(threads) go_down_columns(P product) {
  const uint32_t n = product.n, k = product.k, row_step = threads / n;
  if (threadIdx.x >= row_step * n) return;
  const uint32_t column = threadIdx.x % n;
  const size_t first_row = size_t{blockIdx.x} * row_step * a_rows_in_flight + threadIdx.x / n;

  WordOf<P> of_b[most_terms], sums[a_rows_in_flight] = {};
#pragma unroll
  for (unsigned i = 0; i < most_terms; ++i)
    of_b[i] = load_or_zero(i < k, product.b + i * product.ldb + column);
#pragma unroll
  for (unsigned step = 0; step < a_rows_in_flight; ++step) {
    const size_t row = first_row + step * row_step;
#pragma unroll
    for (unsigned i = 0; i < most_terms; ++i)
      sums[step] +=
          of_b[i] * load_or_zero(i < k && row < product.m, product.a + row * product.lda + i);
  }
#pragma unroll
  for (unsigned step = 0; step < a_rows_in_flight; ++step) {
    const size_t row = first_row + step * row_step;
    if (row < product.m)
      product.c[row * product.ldc + column] = static_cast<Element<P>>(sums[step]);
  }
}

template <class P>
cudaError_t multiply_by_columns(const P &product, cudaStream_t stream) {
  const size_t block_rows = threads / product.n * a_rows_in_flight;
  go_down_columns<<<ceil_div(product.m, block_rows), threads, 0, stream>>>(product);
  return cudaGetLastError();
}

// By dot products, for a C with one column or only a few elements. A team of threads computes each
// element, and strides along K together. The longer K is, the larger the team: from one thread to a
// whole block.

constexpr unsigned terms_in_flight = 8;

// Adds up the sums of a team's threads. The total is in the team's first thread.
template <class Sum>
__device__ Sum sum_over_team(Sum sum, unsigned team) {
  for (unsigned step = 1; step < min(team, warp_size); step *= 2)
    sum += __shfl_xor_sync(all_lanes, sum, static_cast<int>(step));
  if (team <= warp_size) return sum;
  __shared__ Sum of_warps[threads / warp_size];
  const unsigned warp = threadIdx.x / warp_size;
  if (threadIdx.x % warp_size == 0) of_warps[warp] = sum;
  __syncthreads();
  if (threadIdx.x % team == 0) {
    for (unsigned i = 1; i < team / warp_size; ++i) sum += of_warps[warp + i];
  }
  return sum;
}

template <class P>
__global__ void __launch_bounds__(threads) add_dots(P product, Pieces pieces, unsigned team) {
  const size_t number = size_t{blockIdx.x} * (threads / team) + threadIdx.x / team;
  const bool exists = number < pieces.count();
  const Piece piece = exists ? pieces[number] : Piece{};
  uint32_t k = piece.begin + threadIdx.x % team;
  const Element<P> *a = product.a + piece.row * product.lda + k;
  const Element<P> *b = product.b + k * product.ldb + piece.column;
  const size_t b_step = team * product.ldb;

  WordOf<P> sum = 0;
  for (; k < piece.end; k += terms_in_flight * team) {
    WordOf<P> of_a[terms_in_flight], of_b[terms_in_flight];
#pragma unroll
    for (unsigned i = 0; i < terms_in_flight; ++i, a += team, b += b_step) {
      of_a[i] = load_or_zero(k + i * team < piece.end, a);
      of_b[i] = load_or_zero(k + i * team < piece.end, b);
    }
#pragma unroll
    for (unsigned i = 0; i < terms_in_flight; ++i) sum += of_a[i] * of_b[i];
  }
  sum = sum_over_team(sum, team);
  if (exists && threadIdx.x % team == 0) pieces.put(product, piece.row, piece.column, sum);
}

template <class P>
cudaError_t multiply_by_dots(const P &product, cudaStream_t stream) {
  const unsigned team = std::clamp<size_t>(std::bit_floor(product.k / terms_in_flight), 1, threads);
  const unsigned step = team * terms_in_flight;
  const Pieces pieces(product, {1, 1, step, 4 * threads * terms_in_flight},
                      4 * resident_blocks(threads));
  RETURN_IF_FAILED(pieces.prepare(product, stream));
  add_dots<<<ceil_div(pieces.count(), threads / team), threads, 0, stream>>>(product, pieces, team);
  return cudaGetLastError();
}

// By rows, for a C with one row or for a very short K. A row of C is a sum of B's rows, each times
// one value of A. A warp computes 512 bytes of one row or of four, so every load of B and every
// store is coalesced, at any alignment.

#if __CUDA_ARCH__ >= 800
[[maybe_unused]] constexpr unsigned most_resident = 5;
#else
[[maybe_unused]] constexpr unsigned most_resident = 4;  // An SM of sm_75 holds 1024 threads.
#endif
constexpr unsigned warps = threads / warp_size;
constexpr unsigned b_rows_in_flight = 4;

// A lane's columns are 32 apart, so that the warp's accesses are coalesced.
template <unsigned Rows, unsigned LaneColumns, class P>
__global__ void __launch_bounds__(threads, Rows == 1 ? most_resident : 4)
    add_rows(P product, Pieces pieces) {
  if (grid_thread() / warp_size >= pieces.count()) return;
  const Piece piece = pieces[grid_thread() / warp_size];
  const uint32_t column = piece.column + threadIdx.x % warp_size;
  const uint32_t m = product.m, n = product.n;
  // Each lane loads one value of A, and passes it to the whole warp by a shuffle.
  const unsigned my_row = threadIdx.x / b_rows_in_flight % Rows,
                 my_k = threadIdx.x % b_rows_in_flight;
  const Element<P> *a = product.a + min(piece.row + my_row, m - 1) * product.lda + my_k;
  const Element<P> *b = product.b + piece.begin * product.ldb + column;

  WordOf<P> sums[Rows][LaneColumns] = {};
  for (uint32_t k = piece.begin; k < piece.end; k += b_rows_in_flight) {
    const WordOf<P> of_a = load_or_zero(k + my_k < piece.end, a + k);
    WordOf<P> of_b[b_rows_in_flight][LaneColumns];
#pragma unroll
    for (unsigned i = 0; i < b_rows_in_flight; ++i, b += product.ldb) {
#pragma unroll
      for (unsigned j = 0; j < LaneColumns; ++j)
        of_b[i][j] =
            load_or_zero(k + i < piece.end && column + j * warp_size < n, b + j * warp_size);
    }
#pragma unroll
    for (unsigned row = 0; row < Rows; ++row) {
#pragma unroll
      for (unsigned i = 0; i < b_rows_in_flight; ++i) {
        const WordOf<P> factor =
            __shfl_sync(all_lanes, of_a, static_cast<int>(row * b_rows_in_flight + i));
#pragma unroll
        for (unsigned j = 0; j < LaneColumns; ++j) sums[row][j] += factor * of_b[i][j];
      }
    }
  }

  // A whole tile that no other piece adds to is stored without checks.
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
cudaError_t multiply_by_rows(const P &product, cudaStream_t stream) {
  constexpr unsigned lane_columns = 16 / sizeof(WordOf<P>);
  const Pieces pieces(product, {Rows, lane_columns * warp_size, b_rows_in_flight, 16},
                      4 * resident_blocks(threads) * warps / Rows);
  RETURN_IF_FAILED(pieces.prepare(product, stream));
  add_rows<Rows, lane_columns>
      <<<ceil_div(pieces.count(), warps), threads, 0, stream>>>(product, pieces);
  return cudaGetLastError();
}

// By tiles, for a tiny product, whose time is that of its longest chain of loads. This is the
// classic kernel with tiles of 16 by 16 in shared memory. A thread has only one sum, so even a tiny
// product spreads over the GPU.

constexpr unsigned side = 16;

template <class P>
__global__ void add_tiles(P product, Pieces pieces) {
  __shared__ WordOf<P> a[side][side];
  __shared__ WordOf<P> b[side][side];
  const Piece piece = pieces[blockIdx.x];
  const unsigned x = threadIdx.x, y = threadIdx.y;
  const uint32_t row = piece.row + y, column = piece.column + x;

  // Outside A and B, the tiles get zeros. Each pair of tiles is loaded while the one before it is
  // multiplied.
  WordOf<P> of_a = product.a_at(row, piece.begin + x), of_b = product.b_at(piece.begin + y, column);
  WordOf<P> sum = 0;
  for (uint32_t k = piece.begin; k < piece.end; k += side) {
    a[y][x] = of_a;
    b[y][x] = of_b;
    of_a = product.a_at(row, k + side + x);
    of_b = product.b_at(k + side + y, column);
    __syncthreads();  // Both tiles are complete.
    for (unsigned i = 0; i < side; ++i) sum += a[y][i] * b[i][x];
    __syncthreads();  // Nobody still reads them.
  }
  pieces.put(product, row, column, sum);
}

template <class P>
cudaError_t multiply_by_tiles(const P &product, cudaStream_t stream) {
  const Pieces pieces(product, {side, side, side, 256}, resident_blocks(side * side));
  RETURN_IF_FAILED(pieces.prepare(product, stream));
  add_tiles<<<pieces.count(), dim3(side, side), 0, stream>>>(product, pieces);
  return cudaGetLastError();
}

}  // namespace

template <class P>
cudaError_t multiply_thin(const P &product, cudaStream_t stream) {
  constexpr size_t worth_mma = size_t{290} * 290 * 290;  // In multiplications.
  const size_t m = product.m, n = product.n, k = product.k;
  if (m == 0 || n == 0) return cudaSuccess;
  if (n <= most_columns && k <= most_terms) return multiply_by_columns(product, stream);
  if (n == 1 || m * n <= 16) return multiply_by_dots(product, stream);
  if ((m == 1 || k <= 8) && n > 64)
    return m == 1 ? multiply_by_rows<1>(product, stream) : multiply_by_rows<4>(product, stream);
  if (m * n <= size_t{400} * 400 && m * n * k < worth_mma)
    return multiply_by_tiles(product, stream);
  return multiply_in_registers<WordOf<P>>({product}, stream);
}

template cudaError_t multiply_thin(const Product &, cudaStream_t);
template cudaError_t multiply_thin(const ProductI64 &, cudaStream_t);

}  // namespace cudalabs::matmul
