// Products of any integers with any strides, for a C or a K that is too small for a tile.
//
// With a very short K, a thread computes several elements of one column of C. So it finds its place
// only once for all of them.
//
// With a longer K, each element is a dot product. If K runs along memory, a team of lanes computes
// it, and strides along K together. Otherwise each thread has its own element, and its neighbours
// have the neighbouring ones. Either way the loads coalesce. If the elements alone would leave the
// GPU idle, K is split into shares, which add their sums to C with atomics.
#include <bit>

#include "common/gpu/launch.cuh"
#include "matmul/library/load_or_zero.cuh"
#include "matmul/library/methods.h"

namespace cudalabs::matmul {
namespace {

constexpr unsigned threads = 256, in_flight = 8;

struct Dots {
  Divisor elements, rows, columns;  // The elements are those of the whole stack.
  unsigned team_bits;
  uint32_t share, shares;
};

template <class Word>
__global__ void __launch_bounds__(threads)
    add_any_dots(const __grid_constant__ StackedProduct all, Dots dots) {
  const unsigned team = 1 << dots.team_bits, rank = threadIdx.x & (team - 1);
  const size_t number = grid_thread() >> dots.team_bits;
  const size_t share = dots.elements.into(number), element = number - share * dots.elements;
  const size_t line = dots.columns.into(element), column = element - line * dots.columns;
  const size_t matrix = dots.rows.into(line), row = line - matrix * dots.rows;
  const AnyProduct p = all.stack.product(all.first, matrix);
  const size_t end = min((share + 1) * dots.share, p.k);

  Word sum = 0;
  for (size_t k = share * dots.share + rank; k < end; k += in_flight * team) {
    const auto exists = [left = uint32_t(end - k), team](unsigned i) { return i * team < left; };
    const auto every = [&](const Factor &factor, size_t own_row) {
      return [at = factor.at(own_row, k), hop = team * factor.k_step](unsigned i) {
        return at + i * hop;
      };
    };
    Word of_a[in_flight], of_b[in_flight];
    load_values(p.a, of_a, every(p.a, row), exists);
    load_values(p.b, of_b, every(p.b, column), exists);
#pragma unroll
    for (unsigned i = 0; i < in_flight; ++i) sum += of_a[i] * of_b[i];
  }
  for (unsigned step = 1; step < team; step *= 2)
    sum += __shfl_xor_sync(all_lanes, sum, static_cast<int>(step));
  if (rank != 0 || share >= dots.shares) return;
  if (dots.shares == 1) return store_low(p.c_at(row, column), p.c_bytes, sum);
  atomic_add(reinterpret_cast<Word *>(p.c_at(row, column)), sum);
}

// A thread's rows lie `bands` apart. So neighbouring threads store neighbouring elements.
template <class Word>
__global__ void __launch_bounds__(threads)
    add_any_columns(const __grid_constant__ StackedProduct all, Divisor bands, Divisor columns) {
  const size_t line = columns.into(grid_thread()), column = grid_thread() - line * columns;
  const size_t matrix = bands.into(line), row = line - matrix * bands;
  if (matrix >= all.stack.size()) return;
  const AnyProduct p = all.stack.product(all.first, matrix);
  const auto exists = [left = uint32_t(p.m - row), step = uint32_t(bands)](unsigned i) {
    return i * step < left;
  };
  Word sums[thread_rows] = {};
  for (uint32_t k = 0; k < p.k; ++k) {
    Word of_a[thread_rows], of_b[1];
    load_values(p.b, of_b, [&](unsigned) { return p.b.at(column, k); }, exists);
    load_values(p.a, of_a, [&](unsigned i) { return p.a.at(row + i * bands, k); }, exists);
#pragma unroll
    for (unsigned i = 0; i < thread_rows; ++i) sums[i] += of_a[i] * of_b[0];
  }
  with_width<Word>(p.c_bytes, [&]<class Bits>(Bits) {
    auto *to = reinterpret_cast<Bits *>(p.c_at(row, column));
#pragma unroll
    for (unsigned i = 0; i < thread_rows; ++i, to += bands * p.ldc) {
      if (exists(i)) *to = sums[i];
    }
  });
}

__global__ void copy_values(Factor from, Divisor terms, size_t size, std::byte *to,
                            unsigned bytes) {
  const size_t index = grid_thread(), row = terms.into(index);
  uint64_t value[1];
  load_values(
      from, value, [&](unsigned) { return from.at(row, index - row * terms); },
      [&](unsigned) { return index < size; });
  if (index < size) store_low(to + index * bytes, bytes, value[0]);
}

}  // namespace

template <class Word>
cudaError_t multiply_any_by_dots(const StackedProduct &product, cudaStream_t stream) {
  const AnyProduct &p = product.first;
  const size_t elements = product.stack.size() * p.m * p.n;
  const bool has_teams = p.m * p.n < warp_size || (p.m > p.n ? p.a : p.b).runs_along_k();
  const size_t team =
      has_teams ? std::clamp<size_t>(std::bit_floor(p.k / in_flight), 1, warp_size) : 1;
  const size_t step = team * in_flight, enough = 2 * size_t{resident_blocks(threads)} * threads;
  const bool may_split = p.c_bytes == sizeof(Word) && p.ldc == p.n;
  const size_t wanted =
      may_split ? std::clamp<size_t>(enough / team / elements, 1, p.k / (4 * step) + 1) : 1;
  const size_t share = round_up(ceil_div(p.k, wanted), step),
               shares = wanted == 1 ? 1 : ceil_div(p.k, share);
  if (shares > 1) RETURN_IF_FAILED(cudaMemsetAsync(p.c, 0, elements * sizeof(Word), stream));
  const Dots dots{elements,        p.m, p.n, unsigned(std::countr_zero(team)), uint32_t(share),
                  uint32_t(shares)};
  add_any_dots<Word>
      <<<ceil_div(elements * shares * team, threads), threads, 0, stream>>>(product, dots);
  return cudaGetLastError();
}

template <class Word>
cudaError_t multiply_any_by_columns(const StackedProduct &product, cudaStream_t stream) {
  const size_t bands = ceil_div(product.first.m, thread_rows), n = product.first.n;
  add_any_columns<Word>
      <<<ceil_div(product.stack.size() * bands * n, threads), threads, 0, stream>>>(product, bands,
                                                                                    n);
  return cudaGetLastError();
}

cudaError_t copy_factor(const Factor &from, size_t rows, size_t terms, void *to, unsigned bytes,
                        cudaStream_t stream) {
  copy_values<<<ceil_div(rows * terms, threads), threads, 0, stream>>>(
      from, terms, rows * terms, static_cast<std::byte *>(to), bytes);
  return cudaGetLastError();
}

template cudaError_t multiply_any_by_dots<uint32_t>(const StackedProduct &, cudaStream_t);
template cudaError_t multiply_any_by_dots<uint64_t>(const StackedProduct &, cudaStream_t);
template cudaError_t multiply_any_by_columns<uint32_t>(const StackedProduct &, cudaStream_t);
template cudaError_t multiply_any_by_columns<uint64_t>(const StackedProduct &, cudaStream_t);

}  // namespace cudalabs::matmul
