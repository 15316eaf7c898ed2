#include "matmul/harness/opt_methods.h"

#include "matmul/library/multiply.cuh"
#include "matmul/library/thin_product.cuh"

namespace cudalabs::matmul {

cudaError_t always_mma(const Product &product, void *workspace, size_t /*workspace_bytes*/,
                       cudaStream_t stream) {
  return multiply_with_mma(product, workspace, stream);
}

cudaError_t always_wgmma(const Product &product, void *workspace, size_t /*workspace_bytes*/,
                         cudaStream_t stream) {
  return (has_wgmma() ? multiply_with_wgmma : multiply_with_mma)(product, workspace, stream);
}

cudaError_t always_in_registers(const Product &product, void * /*workspace*/,
                                size_t /*workspace_bytes*/, cudaStream_t stream) {
  return product.m == 0 || product.n == 0 ? cudaSuccess : multiply_in_registers(product, stream);
}

size_t digit_workspace_bytes(size_t m, size_t n, size_t k) {
  return Digits::bytes(m, n, k, wgmma_tile);
}

}  // namespace cudalabs::matmul
