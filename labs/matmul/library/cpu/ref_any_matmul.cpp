#include "matmul/library/cpu/cpu_matmul.h"

#include <numeric>
#include <vector>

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
  std::vector<uint64_t> rows(m * k), columns(n * k);
  for (size_t matrix = 0; matrix < stack.size(); ++matrix) {
    for (size_t i = 0; i < m * k; ++i) rows[i] = number_at<uint64_t>(a, of_a, matrix * m * k + i);
    for (size_t i = 0; i < k * n; ++i)
      columns[i % n * k + i / n] = number_at<uint64_t>(b, of_b, matrix * k * n + i);
    for (size_t i = 0; i < m * n; ++i) {
      const uint64_t *row = rows.data() + i / n * k, *column = columns.data() + i % n * k;
      const uint64_t sum = std::inner_product(row, row + k, column, uint64_t{0});
      with_bits(c_type, [&]<class Bits>(const Bits *) {
        static_cast<Bits *>(product.c)[matrix * m * n + i] = sum;
      });
    }
  }
}
