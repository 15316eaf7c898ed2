#include "matmul/tool/verify.h"

#include <array>
#include <vector>

#include "common/random.h"
#include "matmul/ref_matmul.h"

namespace cudalabs::matmul {
namespace {

// Modulo 2^32, one random vector misses an error of 2^31 half the time. So there are 32 of them.
using Probes = std::array<uint32_t, 32>;
constexpr int sampled_elements = 64;

std::vector<Probes> times(const int32_t *matrix, size_t rows, size_t pitch,
                          const std::vector<Probes> &vectors) {
  std::vector<Probes> result(rows);
#pragma omp parallel for
  for (size_t row = 0; row < rows; ++row) {
    Probes sums{};
    for (size_t i = 0; i < vectors.size(); ++i) {
      for (size_t p = 0; p < sums.size(); ++p) sums[p] += matrix[row * pitch + i] * vectors[i][p];
    }
    result[row] = sums;
  }
  return result;
}

Fault wrong_element(size_t row, size_t column, int32_t is, int32_t should_be) {
  if (is == should_be) return std::nullopt;
  return concat("C[", row, "][", column, "] is ", is, ", but should be ", should_be);
}

Fault check_element(const Product &p, size_t row, size_t column) {
  int32_t exact = 0;
  ref_matmul({1, 1, p.k, p.a + row * p.lda, p.lda, p.b + column, p.ldb, &exact, 1});
  return wrong_element(row, column, p.c[row * p.ldc + column], exact);
}

}  // namespace

Fault compare_every_element(const Product &claimed, const int32_t *gold, size_t gold_pitch) {
  for (size_t row = 0; row < claimed.m; ++row) {
    for (size_t column = 0; column < claimed.n; ++column) {
      const int32_t is = claimed.c[row * claimed.ldc + column];
      if (Fault fault = wrong_element(row, column, is, gold[row * gold_pitch + column]))
        return fault;
    }
  }
  return std::nullopt;
}

// Freivalds' test: C x equals A (B x) for every x only if C equals A B.
Fault check_by_sampling(const Product &claimed) {
  const auto &[m, n, k, a, lda, b, ldb, c, ldc] = claimed;
  Random random(0, "Freivalds");
  std::vector<Probes> x(n);
  for (Probes &probes : x) {
    for (uint32_t &probe : probes) probe = random.next();
  }
  const std::vector<Probes> expected = times(a, m, lda, times(b, k, ldb, x));
  const std::vector<Probes> actual = times(c, m, ldc, x);
  for (size_t row = 0; row < m; ++row) {
    for (size_t column = 0; column < n && actual[row] != expected[row]; ++column) {
      if (Fault fault = check_element(claimed, row, column)) return fault;
    }
  }
  for (int i = 0; i < sampled_elements && m > 0 && n > 0; ++i) {
    const size_t row = random.below(m);
    if (Fault fault = check_element(claimed, row, random.below(n))) return fault;
  }
  return std::nullopt;
}

Fault verify_product(const Product &claimed) {
  if (1.0 * claimed.m * claimed.n * claimed.k > 5e7) return check_by_sampling(claimed);
  std::vector<int32_t> gold(claimed.m * claimed.n);
  Product exact = claimed;
  exact.c = gold.data();
  exact.ldc = claimed.n;
  ref_matmul(exact);
  return compare_every_element(claimed, gold.data(), claimed.n);
}

}  // namespace cudalabs::matmul
