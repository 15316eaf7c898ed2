// Each element of C is a dot product, which a team of threads works along. The longer K is, the
// larger the team: from one thread to a whole block.
#include <bit>

#include "matmul/library/load_or_zero.cuh"
#include "matmul/library/pieces.cuh"
#include "matmul/library/thin_product.cuh"

namespace cudalabs::matmul {
namespace {

constexpr unsigned threads = 256;
constexpr unsigned in_flight = 8;

// The result is in the team's first thread.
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

  Word<P> sum = 0;
  for (; k < piece.end; k += in_flight * team) {
    Word<P> of_a[in_flight], of_b[in_flight];
#pragma unroll
    for (unsigned i = 0; i < in_flight; ++i, a += team, b += b_step) {
      of_a[i] = load_or_zero(k + i * team < piece.end, a);
      of_b[i] = load_or_zero(k + i * team < piece.end, b);
    }
#pragma unroll
    for (unsigned i = 0; i < in_flight; ++i) sum += of_a[i] * of_b[i];
  }
  sum = sum_over_team(sum, team);
  if (exists && threadIdx.x % team == 0) pieces.put(product, piece.row, piece.column, sum);
}

}  // namespace

template <class P>
cudaError_t multiply_by_dots(const P &product, cudaStream_t stream) {
  const unsigned team = std::clamp<size_t>(std::bit_floor(product.k / in_flight), 1, threads);
  const unsigned step = team * in_flight;
  const Pieces pieces(product, {1, 1, step, 4 * threads * in_flight}, 4 * resident_blocks(threads));
  RETURN_IF_FAILED(pieces.prepare(product, stream));
  add_dots<<<ceil_div(pieces.count(), threads / team), threads, 0, stream>>>(product, pieces, team);
  return cudaGetLastError();
}

template cudaError_t multiply_by_dots(const Product &, cudaStream_t);
template cudaError_t multiply_by_dots(const ProductI64 &, cudaStream_t);

}  // namespace cudalabs::matmul
