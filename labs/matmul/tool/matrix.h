// A matrix of int32 in host memory.
#pragma once

#include "common/cli/variant.h"
#include "common/include/cudalabs/product.h"
#include "common/random.h"

namespace cudalabs::matmul {

struct ValueRange {
  int32_t low, high;  // Both included.
};

constexpr ValueRange small_values{1, 10};
constexpr ValueRange any_value{INT32_MIN, INT32_MAX};

struct Matrix {
  Matrix(size_t row_count, size_t column_count, size_t padding = 0)
      : rows(row_count),
        columns(column_count),
        pitch(columns + padding),
        values(extent(rows, columns, pitch)) {}

  // Elements from the first to the last, with the padding between rows.
  static size_t extent(size_t rows, size_t columns, size_t pitch) {
    return rows == 0 || columns == 0 ? 0 : (rows - 1) * pitch + columns;
  }

  int32_t &at(size_t row, size_t column) { return values[row * pitch + column]; }
  int32_t at(size_t row, size_t column) const { return values[row * pitch + column]; }

  // The padding is filled too, so that reading it shows.
  void fill(ValueRange range, Random &random) {
    for (int32_t &value : values)
      value = static_cast<int32_t>(random.between(range.low, range.high));
  }

  size_t rows, columns, pitch;
  std::vector<int32_t> values;
};

// C's rows are followed by `c_padding` elements. Unless the caller made `c`, it is only to be read.
inline Product product_of(const Matrix &a, const Matrix &b, const int32_t *c,
                          size_t c_padding = 0) {
  return {a.rows,
          b.columns,
          a.columns,
          a.values.data(),
          a.pitch,
          b.values.data(),
          b.pitch,
          const_cast<int32_t *>(c),
          b.columns + c_padding};
}

inline Operands operands_of(const Matrix &a, const Matrix &b, size_t c_padding = 0) {
  const Product p = product_of(a, b, nullptr, c_padding);
  return {{std::as_bytes(std::span(a.values)), std::as_bytes(std::span(b.values))},
          {p.m, p.n, p.k, p.lda, p.ldb, p.ldc},
          Matrix::extent(p.m, p.n, p.ldc) * sizeof(int32_t)};
}

}  // namespace cudalabs::matmul
