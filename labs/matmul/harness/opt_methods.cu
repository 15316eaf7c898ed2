#include "matmul/harness/opt_methods.h"

#include "matmul/library/by_shape.cuh"

namespace cudalabs::matmul {

template <class P>
cudaError_t Always<P>::mma(const P &product, void *workspace, size_t /*workspace_bytes*/,
                           cudaStream_t stream) {
  return multiply_with_mma(product, workspace, stream);
}

template <class P>
cudaError_t Always<P>::wgmma(const P &product, void *workspace, size_t /*workspace_bytes*/,
                             cudaStream_t stream) {
  return has_wgmma() ? multiply_with_wgmma(product, workspace, stream)
                     : multiply_with_mma(product, workspace, stream);
}

template <class P>
cudaError_t Always<P>::in_registers(const P &product, void * /*workspace*/,
                                    size_t /*workspace_bytes*/, cudaStream_t stream) {
  return product.m == 0 || product.n == 0 ? cudaSuccess : multiply_in_registers(product, stream);
}

template <class P>
size_t Always<P>::digit_bytes(size_t m, size_t n, size_t k) {
  return Digits::bytes<P>(m, n, k, wgmma_tile);
}

cudaError_t always_try_as_bytes(const Product &product, void *workspace, size_t workspace_bytes,
                                cudaStream_t stream) {
  if (!can_try_as_bytes(product.m, product.n, product.k) || !has_wgmma())
    return Always<Product>::mma(product, workspace, workspace_bytes, stream);
  return multiply_after_trial(product, /*with_digits=*/product.k % 2 == 0, workspace, stream);
}

size_t trial_and_digit_bytes(size_t m, size_t n, size_t k) {
  return trial_bytes + Always<Product>::digit_bytes(m, n, k);
}

template struct Always<Product>;
template struct Always<ProductI64>;

}  // namespace cudalabs::matmul
