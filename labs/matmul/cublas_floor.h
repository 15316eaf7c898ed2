// The floor: one product of bytes, by cuBLAS. It has no product of int32.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace cudalabs::matmul {

// The layout that cuBLAS is fastest with: `a` is m by k and `b_transposed` n by k, without padding.
// The sides are multiples of 16.
cudaError_t cublas_int8(const int8_t *a, const int8_t *b_transposed, int32_t *c, size_t m, size_t n,
                        size_t k, cudaStream_t stream);

}  // namespace cudalabs::matmul
