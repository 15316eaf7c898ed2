#include "matmul/harness/opt_methods.h"

#include "matmul/library/multiply.cuh"
#include "matmul/library/thin_product.cuh"

namespace cudalabs::matmul {

template <class P>
cudaError_t Always<P>::mma(const P &product, void *workspace, size_t /*workspace_bytes*/,
                           cudaStream_t stream) {
  return multiply_with_mma(product, workspace, stream);
}

template <class P>
cudaError_t Always<P>::wgmma(const P &product, void *workspace, size_t /*workspace_bytes*/,
                             cudaStream_t stream) {
  return (has_wgmma() ? multiply_with_wgmma<P> : multiply_with_mma<P>)(product, workspace, stream);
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

template struct Always<Product>;
template struct Always<ProductI64>;

}  // namespace cudalabs::matmul
