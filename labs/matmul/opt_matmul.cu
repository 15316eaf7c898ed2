// The top rung. It chooses, from the shape alone, the kernel that measures fastest
// (library/by_shape.cpp).
//
// - A thin product, with a short side, waits for memory. A tiny one waits for its launch. Each runs
//   as one kernel, which reads A and B where they are (library/thin/).
// - Any other product is split into digits of one byte, which the tensor cores multiply. Small
//   tiles fill the GPU sooner (library/tensor/mma.cu). On Hopper, a large product gets large tiles
//   (library/hopper/wgmma.cu).
// - On Hopper, a small C with a long K first speculates that the values fit in bytes
//   (library/hopper/wgmma_bytes.cu).
//
// The bottleneck that remains, on large products, is the tensor cores' own rate.
#include "matmul/opt_matmul.h"

#include "matmul/library/methods.h"

using namespace cudalabs::matmul;

size_t opt_matmul_workspace_bytes(size_t m, size_t n, size_t k) {
  return workspace_bytes_for({Product{m, n, k, nullptr, k, nullptr, n, nullptr, n}});
}

cudaError_t opt_matmul(const Product &product, void *workspace, size_t workspace_bytes,
                       cudaStream_t stream) {
  if (find_flaw(product) != nullptr) return cudaErrorInvalidValue;
  return multiply({product}, workspace, workspace_bytes, stream);
}
