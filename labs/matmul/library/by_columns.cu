// With a very short K, a thread keeps a whole column of B in registers, and goes down that column
// of C. A block covers whole rows side by side, so its stores are in order however narrow C is.
#include "common/gpu/launch.cuh"
#include "matmul/library/load_or_zero.cuh"
#include "matmul/library/thin_product.cuh"

namespace cudalabs::matmul {
namespace {

constexpr unsigned threads = 2 * most_columns;
constexpr unsigned in_flight = 8;  // Rows of A.

template <class P>
__global__ void __launch_bounds__(threads) go_down_columns(P product) {
  const uint32_t n = product.n, k = product.k, row_step = threads / n;
  if (threadIdx.x >= row_step * n) return;
  const uint32_t column = threadIdx.x % n;
  const size_t first_row = size_t{blockIdx.x} * row_step * in_flight + threadIdx.x / n;

  Word<P> of_b[most_terms], sums[in_flight] = {};
#pragma unroll
  for (unsigned i = 0; i < most_terms; ++i)
    of_b[i] = load_or_zero(i < k, product.b + i * product.ldb + column);
#pragma unroll
  for (unsigned step = 0; step < in_flight; ++step) {
    const size_t row = first_row + step * row_step;
#pragma unroll
    for (unsigned i = 0; i < most_terms; ++i)
      sums[step] +=
          of_b[i] * load_or_zero(i < k && row < product.m, product.a + row * product.lda + i);
  }
#pragma unroll
  for (unsigned step = 0; step < in_flight; ++step) {
    const size_t row = first_row + step * row_step;
    if (row < product.m)
      product.c[row * product.ldc + column] = static_cast<Element<P>>(sums[step]);
  }
}

}  // namespace

template <class P>
cudaError_t multiply_by_columns(const P &product, cudaStream_t stream) {
  const size_t block_rows = threads / product.n * in_flight;
  go_down_columns<<<ceil_div(product.m, block_rows), threads, 0, stream>>>(product);
  return cudaGetLastError();
}

template cudaError_t multiply_by_columns(const Product &, cudaStream_t);
template cudaError_t multiply_by_columns(const ProductI64 &, cudaStream_t);

}  // namespace cudalabs::matmul
