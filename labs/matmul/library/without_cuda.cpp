// In a build without nvcc, these take the place of the entry points.
#include "common/include/cudalabs/matmul.h"

#ifdef CUDA_IS_ABSENT
size_t opt_matmul_workspace_bytes(size_t, size_t, size_t) { return 0; }
cudaError_t opt_matmul(const Product &, void *, size_t, cudaStream_t) { return cudaErrorNoDevice; }
size_t opt_matmul_i64_workspace_bytes(size_t, size_t, size_t) { return 0; }
cudaError_t opt_matmul_i64(const cudalabs::ProductI64 &, void *, size_t, cudaStream_t) {
  return cudaErrorNoDevice;
}
size_t cudalabs::gpu_array_matmul_workspace_bytes(const ArrayProduct &) { return 0; }
cudaError_t cudalabs::gpu_array_matmul(const ArrayProduct &, void *, size_t, cudaStream_t) {
  return cudaErrorNoDevice;
}
#endif
