#include "matmul/ref_matmul.h"

// Signed overflow is undefined, so the sum is unsigned. That wraps, and has the same 32 bits.
void ref_matmul(const Product &product) {
  const auto &[m, n, k, a, lda, b, ldb, c, ldc] = product;
  for (size_t row = 0; row < m; ++row) {
    for (size_t column = 0; column < n; ++column) {
      uint32_t sum = 0;
      for (size_t i = 0; i < k; ++i) {
        sum += static_cast<uint32_t>(a[row * lda + i]) * static_cast<uint32_t>(b[i * ldb + column]);
      }
      c[row * ldc + column] = static_cast<int32_t>(sum);
    }
  }
}
