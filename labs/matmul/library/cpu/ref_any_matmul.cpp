#include "matmul/library/cpu/cpu_matmul.h"

#include "common/numbers/plain_access.h"

void ref_matmul_i64(const cudalabs::ProductI64 &product) {
  for (size_t row = 0; row < product.m; ++row) {
    for (size_t column = 0; column < product.n; ++column) {
      uint64_t sum = 0;
      for (size_t i = 0; i < product.k; ++i) sum += product.a_at(row, i) * product.b_at(i, column);
      product.set_c(row, column, sum);
    }
  }
}

void ref_array_matmul(const cudalabs::ArrayProduct &product) {
  using namespace cudalabs;
  const auto &[m, n, k, a, b, c_type, c, stack] = product;
  const Shape of_a = matmul::stacked(stack, m, k), of_b = matmul::stacked(stack, k, n);
  for (size_t element = 0; element < stack.size() * m * n; ++element) {
    const size_t matrix = element / (m * n), row = element / n % m, column = element % n;
    uint64_t sum = 0;
    for (size_t i = 0; i < k; ++i) {
      sum += number_at<uint64_t>(a, of_a, (matrix * m + row) * k + i) *
             number_at<uint64_t>(b, of_b, (matrix * k + i) * n + column);
    }
    with_bits(c_type,
              [&]<class Bits>(const Bits *) { static_cast<Bits *>(product.c)[element] = sum; });
  }
}
