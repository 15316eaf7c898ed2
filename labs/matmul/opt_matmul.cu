// The top rung: choose, from the shape alone, the kernel that measures fastest
// (library/by_shape.cuh).
//
// - A thin product waits for memory, and a tiny one for its launch. Both are one kernel, which
//   reads A and B where they lie (library/thin_product.cuh).
// - All others are split into digits (library/digits.cuh) and multiplied on the tensor cores: with
//   small tiles (mma) while that is what fills the GPU, and with large ones (wgmma) beyond.
// - A small C with a long K is first tried as a product of bytes (library/byte_trial.cuh).
//
// What remains, on large products, is the tensor cores' own rate.
#include "matmul/opt_matmul.h"

#include "matmul/library/by_shape.cuh"

using namespace cudalabs::matmul;

size_t opt_matmul_workspace_bytes(size_t m, size_t n, size_t k) {
  return workspace_bytes_for<Product>(m, n, k);
}

cudaError_t opt_matmul(const Product &product, void *workspace, size_t workspace_bytes,
                       cudaStream_t stream) {
  if (!is_valid_call(product, workspace, workspace_bytes)) return cudaErrorInvalidValue;
  const unsigned tile = choose_tile<Product>(product.m, product.n, product.k);
  if (is_worth_trial<Product>(product.m, product.n, product.k) && has_wgmma())
    return multiply_after_trial(product, /*with_digits=*/tile != 0, workspace, stream);
  if (tile == 0) return multiply_thin(product, stream);
  if (tile == wgmma_tile && has_wgmma()) return multiply_with_wgmma(product, workspace, stream);
  return multiply_with_mma(product, workspace, stream);
}
