// The CPU's ways to multiply, each for its own shapes.
#pragma once

#include <algorithm>
#include <cstddef>

#include "common/include/cudalabs/product.h"
#include "common/include/cudalabs/product_i64.h"
#include "matmul/library/any_product.h"

namespace cudalabs::matmul {

struct Range {
  size_t begin, end;
  size_t size() const { return end - begin; }
};

inline Range piece(size_t begin, size_t length, size_t end) {
  return {begin, std::min(begin + length, end)};
}

// For a few columns.
template <class P>
void cpu_by_dots(const P &product);

// For a few rows.
template <class P>
void cpu_by_rows(const P &product);

template <class P>
void cpu_by_blocks(const P &product);

}  // namespace cudalabs::matmul
