// A small C with a long K waits for memory, and to write digits and read them again adds half as
// much. If the values are bytes, one kernel can multiply them as it reads them (wgmma_bytes.cu).
//
// Only the GPU knows whether they are, and the host must not wait for it. So the kernels of the
// general method are launched too, and do nothing if the trial has succeeded.
#pragma once

#include "common/gpu/launch.cuh"
#include "common/include/cudalabs/product.h"

namespace cudalabs::matmul {

// In the workspace. It takes so many bytes, so that what follows keeps its alignment.
constexpr size_t trial_bytes = 256;
struct ByteTrial {
  bool sample_fits, signed_a, signed_b;
  uint32_t all_fit;  // So far.
};

// `trial` is null where there was none.
__device__ inline bool has_succeeded(const ByteTrial *trial) {
  return trial != nullptr && trial->all_fit != 0;
}

// Whether no side is zero, and C is within what one cluster of blocks can hold.
bool can_try_as_bytes(size_t m, size_t n, size_t k);

// For Hopper. Unless the trial succeeds, C holds anything afterwards.
cudaError_t try_as_bytes(const Product &product, ByteTrial *trial, cudaStream_t stream);

cudaError_t clear_c_if_failed(const Product &product, const ByteTrial *trial, cudaStream_t stream);

}  // namespace cudalabs::matmul
