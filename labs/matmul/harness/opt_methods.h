// opt_matmul uses the tensor cores only on large products. These use its kernels on every product,
// so that `check` and the sanitizers reach them with small and awkward shapes too.
#pragma once

#include "matmul/opt_matmul.h"

namespace cudalabs::matmul {

decltype(opt_matmul) always_in_registers;
decltype(opt_matmul) always_mma;
decltype(opt_matmul) always_wgmma;  // Without Hopper, this is always_mma.
size_t digit_workspace_bytes(size_t m, size_t n, size_t k);

}  // namespace cudalabs::matmul
