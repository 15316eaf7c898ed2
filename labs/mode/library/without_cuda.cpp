// In a build without nvcc, these take the place of the entry points.
#include "common/include/cudalabs/mode.h"

#ifdef CUDA_IS_ABSENT
size_t opt_mode_workspace_bytes(size_t) { return 0; }
cudaError_t opt_mode(const int32_t *, size_t, Mode *, void *, size_t, cudaStream_t) {
  return cudaErrorNoDevice;
}
size_t opt_mode_i64_workspace_bytes(size_t) { return 0; }
cudaError_t opt_mode_i64(const int64_t *, size_t, cudalabs::ModeI64 *, void *, size_t,
                         cudaStream_t) {
  return cudaErrorNoDevice;
}
#endif
