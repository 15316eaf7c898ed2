// Products with a side too short to fill a block of sums. They read A and B where they lie.
#include <omp.h>

#include <atomic>

#include "common/arithmetic.h"
#include "common/cpu/parts.h"
#include "common/cpu/simd.h"
#include "matmul/library/cpu_methods.h"

namespace cudalabs::matmul {
namespace {

constexpr size_t share_depth = 4096;
constexpr size_t run_columns = 1024;
constexpr double worth_threads = 2e5;  // In multiplications.

// Threads take pieces of C's long `side`, and shares of K. `work(piece, share, put)` calls
// `put(row, column, sum)` for each of its elements.
template <class P, class Work>
void for_each_piece(const P &product, size_t side, size_t length, const Work &work) {
  const bool is_shared = product.k > share_depth;
  for (size_t row = 0; row < product.m && is_shared; ++row)
    std::fill_n(product.c + row * product.ldc, product.n, 0);
  const auto put = [c = product.c, ldc = product.ldc, is_shared](size_t row, size_t column,
                                                                 Element<P> sum) {
    if (is_shared) {
      std::atomic_ref(c[row * ldc + column]) += sum;
    } else {
      c[row * ldc + column] = sum;
    }
  };
  const size_t depth = std::max<size_t>(product.k, 1);
  const size_t shares = ceil_div(depth, share_depth), tasks = ceil_div(side, length) * shares;
  const bool is_large = 1.0 * product.m * product.n * depth >= worth_threads;
  const size_t threads = is_large ? std::min<size_t>(tasks, omp_get_max_threads()) : 1;
  on_threads(threads, [&](size_t thread) {
    for (size_t task = tasks * thread / threads; task < tasks * (thread + 1) / threads; ++task) {
      const size_t first = task / shares * length, start = task % shares * share_depth;
      vectorized(
          [&] { work(piece(first, length, side), piece(start, share_depth, product.k), put); });
    }
  });
}

template <class Int>
Int dot(const Int *a, const Int *b, size_t b_step, size_t size) {
  using Sum = std::make_unsigned_t<Int>;
  Sum sum = 0;
  if (b_step == 1 && size >= 16) {
    for (size_t i = 0; i < size; ++i) sum += static_cast<Sum>(a[i]) * b[i];
  } else {
    for (const Int *end = a + size; a != end; ++a, b += b_step) {
      sum += static_cast<Sum>(*a) * *b;
      asm("" : "+r"(sum));  // Keeps the loop scalar: here vectors cost more than they save.
    }
  }
  return sum;
}

}  // namespace

template <class P>
void cpu_by_dots(const P &product) {
  for_each_piece(product, product.m, 64, [&](Range rows, Range depth, const auto &put) {
    const auto [m, n, k, a, lda, b, ldb, c, ldc] = product;
    for (size_t row = rows.begin; row < rows.end; ++row) {
      for (size_t column = 0; column < n; ++column) {
        put(row, column,
            dot(a + row * lda + depth.begin, b + depth.begin * ldb + column, ldb, depth.size()));
      }
    }
  });
}

template <class P>
void cpu_by_rows(const P &product) {
  for_each_piece(product, product.n, run_columns, [&](Range columns, Range depth, const auto &put) {
    for (size_t row = 0; row < product.m; ++row) {
      Word<P> sums[run_columns];
      std::fill_n(sums, columns.size(), 0);
      for (size_t i = depth.begin; i < depth.end; ++i) {
        const Word<P> factor = product.a[row * product.lda + i];
        const Element<P> *b = product.b + i * product.ldb + columns.begin;
        for (size_t x = 0; x < columns.size(); ++x) sums[x] += factor * b[x];
      }
      for (size_t x = 0; x < columns.size(); ++x) put(row, columns.begin + x, sums[x]);
    }
  });
}

template void cpu_by_dots(const Product &);
template void cpu_by_dots(const ProductI64 &);
template void cpu_by_rows(const Product &);
template void cpu_by_rows(const ProductI64 &);

}  // namespace cudalabs::matmul
