// Three sizes of block, one for each level of storage. A thread owns a block of C. It copies a slab
// of B, which fits the L2 cache, into strips that are read in order. And it keeps a few rows of a
// strip's sums in vector registers.
#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "common/cpu/simd.h"
#include "matmul/library/cpu_methods.h"

namespace cudalabs::matmul {
namespace {

constexpr size_t register_rows = 4;
constexpr size_t slab_depth = 256;
constexpr size_t block_rows = 128;
constexpr size_t block_columns = 128;

template <class P>
constexpr size_t strip_columns = 64 / sizeof(Word<P>);

template <class P>
struct alignas(64) StripRow {
  Word<P> values[strip_columns<P>];
};

// Each strip is `depth.size()` rows, padded with zeros past the edge of B.
template <class P>
void copy_slab(const P &product, Range depth, Range columns, StripRow<P> *strips) {
  for (size_t column = columns.begin; column < columns.end; column += strip_columns<P>) {
    const size_t width = std::min(strip_columns<P>, columns.end - column);
    for (size_t i = depth.begin; i < depth.end; ++i, ++strips) {
      *strips = {};
      std::copy_n(product.b + i * product.ldb + column, width, strips->values);
    }
  }
}

template <class P>
using RowsOfA = std::array<const Element<P> *, register_rows>;
template <class P>
using Sums = std::array<StripRow<P>, register_rows>;

#ifdef __x86_64__
// AVX2 cannot multiply 64 bits. Modulo 2^64, a product is that of the low halves, plus 2^32 times
// those of a low half and a high one. These need only 32 bits, and are joined to the rest last.
[[TARGET_AVX2]] Sums<ProductI64> sum_by_halves(const RowsOfA<ProductI64> &a,
                                               const StripRow<ProductI64> *strip, size_t depth) {
  using Wholes [[gnu::vector_size(32)]] = uint64_t;
  using Halves [[gnu::vector_size(32)]] = uint32_t;
  Sums<ProductI64> sums;
  for (size_t x = 0; x < strip_columns<ProductI64>; x += 4) {
    Wholes low[register_rows] = {};
    Halves crossed[register_rows] = {};
    for (size_t i = 0; i < depth; ++i) {
      const __m256i of_b =
          _mm256_load_si256(reinterpret_cast<const __m256i *>(strip[i].values + x));
      const __m256i swapped = _mm256_shuffle_epi32(of_b, _MM_SHUFFLE(2, 3, 0, 1));
      for (size_t y = 0; y < register_rows; ++y) {
        const __m256i of_a = _mm256_set1_epi64x(a[y][i]);
        low[y] += reinterpret_cast<Wholes>(_mm256_mul_epu32(of_a, of_b));
        crossed[y] += reinterpret_cast<Halves>(_mm256_mullo_epi32(of_a, swapped));
      }
    }
    for (size_t y = 0; y < register_rows; ++y) {
      const auto pairs = reinterpret_cast<Wholes>(crossed[y]);
      const Wholes whole = low[y] + ((pairs + (pairs >> 32)) << 32);
      std::memcpy(sums[y].values + x, &whole, sizeof whole);
    }
  }
  return sums;
}
#endif

template <class P>
Sums<P> sum_products(const RowsOfA<P> &a, const StripRow<P> *strip, size_t depth) {
#ifdef __x86_64__
  if constexpr (std::is_same_v<P, ProductI64>) {
    if (simd_level() == Simd::avx2) return sum_by_halves(a, strip, depth);
  }
#endif
  Sums<P> sums = {};
  for (size_t i = 0; i < depth; ++i) {
#pragma GCC unroll 4
    for (size_t y = 0; y < register_rows; ++y) {
#pragma omp simd
      for (size_t x = 0; x < strip_columns<P>; ++x)
        sums[y].values[x] += a[y][i] * strip[i].values[x];
    }
  }
  return sums;
}

template <class P>
void add_strip(const P &product, Range rows, Range depth, Range columns, const StripRow<P> *strip) {
  RowsOfA<P> a{};
  for (size_t y = 0; y < register_rows; ++y) {  // Past the last row, that row is computed again.
    a[y] = product.a + std::min(rows.begin + y, rows.end - 1) * product.lda + depth.begin;
  }
  const Sums<P> sums = sum_products<P>(a, strip, depth.size());
  for (size_t y = 0; y < rows.size(); ++y) {
    Element<P> *c = product.c + (rows.begin + y) * product.ldc + columns.begin;
    for (size_t x = 0; x < columns.size(); ++x)
      c[x] = static_cast<Element<P>>(c[x] + sums[y].values[x]);
  }
}

template <class P>
void multiply_block(const P &product, Range rows, Range columns, StripRow<P> *strips) {
  for (size_t row = rows.begin; row < rows.end; ++row) {
    std::fill_n(product.c + row * product.ldc + columns.begin, columns.size(), 0);
  }
  for (size_t start = 0; start < product.k; start += slab_depth) {
    const Range depth = piece(start, slab_depth, product.k);
    copy_slab(product, depth, columns, strips);
    for (size_t row = rows.begin; row < rows.end; row += register_rows) {
      const StripRow<P> *strip = strips;
      for (size_t column = columns.begin; column < columns.end; column += strip_columns<P>) {
        add_strip(product, piece(row, register_rows, rows.end), depth,
                  piece(column, strip_columns<P>, columns.end), strip);
        strip += depth.size();
      }
    }
  }
}

template <class P>
void multiply_blocks(const P &product) {
#pragma omp parallel if (product.m > block_rows || product.n > block_columns)
  {
    std::vector<StripRow<P>> strips(std::min(slab_depth, product.k) * block_columns /
                                    strip_columns<P>);
#pragma omp for collapse(2) schedule(dynamic)
    for (size_t row = 0; row < product.m; row += block_rows) {
      for (size_t column = 0; column < product.n; column += block_columns) {
        vectorized([&] {
          multiply_block(product, piece(row, block_rows, product.m),
                         piece(column, block_columns, product.n), strips.data());
        });
      }
    }
  }
}

}  // namespace

template <class P>
void cpu_by_blocks(const P &product) {
  multiply_blocks(product);
}

template void cpu_by_blocks(const Product &);
template void cpu_by_blocks(const ProductI64 &);

}  // namespace cudalabs::matmul
