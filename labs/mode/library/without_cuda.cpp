// In a build without nvcc, these take the place of the entry points.
#include "mode/opt_mode.h"

#ifdef CUDA_IS_ABSENT
size_t opt_mode_workspace_bytes(size_t) { return 0; }
cudaError_t opt_mode(const int32_t *, size_t, Mode *, void *, size_t, cudaStream_t) {
  return cudaErrorNoDevice;
}
#endif
