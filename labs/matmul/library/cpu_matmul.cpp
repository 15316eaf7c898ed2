// Three sizes of block, one for each level of storage. A thread owns a block of C. It copies a slab
// of B, which fits the L2 cache, into strips that are read in order. And it keeps a few rows of a
// strip's sums in vector registers.
#include "matmul/library/cpu_matmul.h"

#include <algorithm>
#include <array>
#include <vector>

#include "common/cpu/simd.h"

namespace {

constexpr size_t register_rows = 4;
constexpr size_t strip_columns = 16;
constexpr size_t slab_depth = 256;
constexpr size_t block_rows = 128;
constexpr size_t block_columns = 128;

struct alignas(64) StripRow {
  uint32_t values[strip_columns];
};

struct Range {
  size_t begin, end;
  size_t size() const { return end - begin; }
};

// Each strip is `depth.size()` rows, padded with zeros past the edge of B.
void copy_slab(const Product &product, Range depth, Range columns, StripRow *strips) {
  for (size_t column = columns.begin; column < columns.end; column += strip_columns) {
    const size_t width = std::min(strip_columns, columns.end - column);
    for (size_t i = depth.begin; i < depth.end; ++i, ++strips) {
      *strips = {};
      std::copy_n(product.b + i * product.ldb + column, width, strips->values);
    }
  }
}

void add_strip(const Product &product, Range rows, Range depth, Range columns,
               const StripRow *strip) {
  std::array<const int32_t *, register_rows> a{};
  for (size_t y = 0; y < register_rows; ++y) {  // Past the last row, that row is computed again.
    a[y] = product.a + std::min(rows.begin + y, rows.end - 1) * product.lda + depth.begin;
  }
  StripRow sums[register_rows] = {};
  for (size_t i = 0; i < depth.size(); ++i) {
#pragma GCC unroll 4
    for (size_t y = 0; y < register_rows; ++y) {
#pragma omp simd
      for (size_t x = 0; x < strip_columns; ++x) sums[y].values[x] += a[y][i] * strip[i].values[x];
    }
  }
  for (size_t y = 0; y < rows.size(); ++y) {
    int32_t *c = product.c + (rows.begin + y) * product.ldc + columns.begin;
    for (size_t x = 0; x < columns.size(); ++x)
      c[x] = static_cast<int32_t>(c[x] + sums[y].values[x]);
  }
}

Range piece(size_t begin, size_t length, size_t end) {
  return {begin, std::min(begin + length, end)};
}

void multiply_block(const Product &product, Range rows, Range columns, StripRow *strips) {
  for (size_t row = rows.begin; row < rows.end; ++row) {
    std::fill_n(product.c + row * product.ldc + columns.begin, columns.size(), 0);
  }
  for (size_t start = 0; start < product.k; start += slab_depth) {
    const Range depth = piece(start, slab_depth, product.k);
    copy_slab(product, depth, columns, strips);
    for (size_t row = rows.begin; row < rows.end; row += register_rows) {
      const StripRow *strip = strips;
      for (size_t column = columns.begin; column < columns.end; column += strip_columns) {
        add_strip(product, piece(row, register_rows, rows.end), depth,
                  piece(column, strip_columns, columns.end), strip);
        strip += depth.size();
      }
    }
  }
}

}  // namespace

void cpu_matmul(const Product &product) {
#pragma omp parallel if (product.m > block_rows || product.n > block_columns)
  {
    std::vector<StripRow> strips(std::min(slab_depth, product.k) * block_columns / strip_columns);
#pragma omp for collapse(2) schedule(dynamic)
    for (size_t row = 0; row < product.m; row += block_rows) {
      for (size_t column = 0; column < product.n; column += block_columns) {
        cudalabs::vectorized([&] {
          multiply_block(product, piece(row, block_rows, product.m),
                         piece(column, block_columns, product.n), strips.data());
        });
      }
    }
  }
}
