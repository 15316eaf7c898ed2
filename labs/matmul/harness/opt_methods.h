// opt_matmul uses the tensor cores only on large products. These use its kernels on every product,
// so that `check` and the sanitizers reach them with small and awkward shapes too.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "common/include/cudalabs/product.h"

namespace cudalabs::matmul {

template <class P>
struct Always {
  using Multiply = cudaError_t(const P &, void *, size_t, cudaStream_t);
  static Multiply in_registers, mma;
  static Multiply wgmma;  // Without Hopper, this is mma.
  static size_t digit_bytes(size_t m, size_t n, size_t k);
};

// If the trial fails, an even K goes on with digits and an odd one in registers. Where there can be
// no trial, this is mma.
Always<Product>::Multiply always_try_as_bytes;
size_t trial_and_digit_bytes(size_t m, size_t n, size_t k);

}  // namespace cudalabs::matmul
