// opt_matmul's kernels, on int64. library/levels.cuh has the one idea that is new.
#include "common/include/cudalabs/matmul.h"

#include "matmul/library/by_shape.cuh"

using namespace cudalabs;
using namespace cudalabs::matmul;

size_t opt_matmul_i64_workspace_bytes(size_t m, size_t n, size_t k) {
  return workspace_bytes_for<ProductI64>(m, n, k);
}

cudaError_t opt_matmul_i64(const ProductI64 &product, void *workspace, size_t workspace_bytes,
                           cudaStream_t stream) {
  if (!is_valid_call(product, workspace, workspace_bytes)) return cudaErrorInvalidValue;
  const unsigned tile = choose_tile<ProductI64>(product.m, product.n, product.k);
  if (tile == 0) return multiply_thin(product, stream);
  if (tile == wgmma_tile && has_wgmma()) return multiply_with_wgmma(product, workspace, stream);
  return multiply_with_mma(product, workspace, stream);
}
