// What a product must be like, on any backend, and which backend suits it.
#pragma once

#include <algorithm>

#include "common/arguments.h"

namespace cudalabs::matmul {

// Null if all is well.
template <class P>
const char *find_flaw(const P &p) {
  if (std::max({p.m, p.n, p.k}) > INT32_MAX) return "a side must be below 2^31";
  if (is_valid_array(p.a, p.m, p.k, p.lda) && is_valid_array(p.b, p.k, p.n, p.ldb) &&
      is_valid_array(p.c, p.m, p.n, p.ldc)) {
    return nullptr;
  }
  return "a matrix is null or misaligned, has rows longer than its leading dimension, or takes "
         "more than 500 GiB";
}

// For matrices in host memory. The CPU does this many multiplications while CUDA starts.
constexpr bool is_worth_starting_cuda(size_t m, size_t n, size_t k) {
  return 1.0 * m * n * k >= 1e11;
}

}  // namespace cudalabs::matmul
