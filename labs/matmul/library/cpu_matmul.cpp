#include "matmul/library/cpu_matmul.h"

#include "matmul/library/cpu_methods.h"

template <class P>
void cpu_matmul(const P &product) {
  using namespace cudalabs::matmul;
  const size_t m = product.m, n = product.n, k = product.k;
  if (m == 0 || n == 0) return;
  if (n <= 2 || (n < 8 && (m <= 2 || k <= 2))) return cpu_by_dots(product);
  return m <= 2 ? cpu_by_rows(product) : cpu_by_blocks(product);
}

template void cpu_matmul(const Product &);
template void cpu_matmul(const cudalabs::ProductI64 &);
