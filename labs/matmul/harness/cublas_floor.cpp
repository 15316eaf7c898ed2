#include "matmul/harness/lab.h"

#ifdef HAVE_CUBLAS
#include <cublas_v2.h>
#endif

namespace cudalabs::matmul {

#ifndef HAVE_CUBLAS
cudaError_t cublas_int8(const int8_t *, const int8_t *, int32_t *, size_t, size_t, size_t,
                        cudaStream_t) {
  return cudaErrorNotSupported;
}
#else
cudaError_t cublas_int8(const int8_t *a, const int8_t *b_transposed, int32_t *c, size_t m, size_t n,
                        size_t k, cudaStream_t stream) {
  static cublasHandle_t handle = nullptr;  // Made by the first call, which is never timed.
  if (handle == nullptr && cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS)
    return cudaErrorInitializationError;
  if (m == 0 || n == 0 || k == 0) return cudaSuccess;
  const int32_t one = 1, zero = 0;
  cublasSetStream(handle, stream);
  // cuBLAS is column-major, so it computes the transpose of C from the operands in reverse.
  const cublasStatus_t status =
      cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, m, k, &one, b_transposed, CUDA_R_8I, k, a,
                   CUDA_R_8I, k, &zero, c, CUDA_R_32I, n, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT);
  return status == CUBLAS_STATUS_SUCCESS ? cudaSuccess : cudaErrorNotSupported;
}
#endif

}  // namespace cudalabs::matmul
