// A matrix of int32 in host memory.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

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

}  // namespace cudalabs::matmul
