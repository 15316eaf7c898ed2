// A matrix in host memory. P is the type of its products, such as Product.
#pragma once

#include <algorithm>
#include <vector>

#include "common/huge_pages.h"
#include "common/include/cudalabs/product.h"
#include "common/random.h"

namespace cudalabs::matmul {

struct ValueRange {
  int64_t low, high;  // Both included.

  int64_t draw(Random &random) const {
    const uint64_t last = static_cast<uint64_t>(high) - low;
    if (last <= UINT32_MAX) return random.between(low, high);
    const uint64_t count = std::max(last, last + 1);  // Over all of int64, last + 1 wraps to 0.
    return static_cast<int64_t>(low + random.next() % count);
  }
};

constexpr ValueRange small_values{1, 10};
constexpr ValueRange any_value{INT32_MIN, INT32_MAX};

template <class P>
using IntOf = std::remove_pointer_t<decltype(P::c)>;

template <class P>
struct MatrixOf {
  MatrixOf(size_t row_count, size_t column_count, size_t padding = 0)
      : rows(row_count),
        columns(column_count),
        pitch(columns + padding),
        values(large_buffer<decltype(values)>(extent(rows, columns, pitch))) {}

  // Elements from the first to the last, with the padding between rows.
  static size_t extent(size_t rows, size_t columns, size_t pitch) {
    return rows == 0 || columns == 0 ? 0 : (rows - 1) * pitch + columns;
  }

  IntOf<P> &at(size_t row, size_t column) { return values[row * pitch + column]; }
  IntOf<P> at(size_t row, size_t column) const { return values[row * pitch + column]; }

  // The padding is filled too, so that reading it shows.
  void fill(ValueRange range, Random &random) {
    for (auto &value : values) value = static_cast<IntOf<P>>(range.draw(random));
  }

  size_t rows, columns, pitch;
  std::vector<IntOf<P>> values;
};
using Matrix = MatrixOf<Product>;

// C's rows are followed by `c_padding` elements. Unless the caller made `c`, it is only to be read.
template <class P>
P product_of(const MatrixOf<P> &a, const MatrixOf<P> &b, const IntOf<P> *c, size_t c_padding = 0) {
  return {a.rows,
          b.columns,
          a.columns,
          a.values.data(),
          a.pitch,
          b.values.data(),
          b.pitch,
          const_cast<IntOf<P> *>(c),
          b.columns + c_padding};
}

}  // namespace cudalabs::matmul
