// In a build without nvcc, these take the place of the entry points.
#include "charcount/opt_charcount.h"

#ifdef CUDA_IS_ABSENT
size_t opt_charcount_workspace_bytes() { return 0; }
cudaError_t opt_charcount_prepare(void *, size_t, cudaStream_t) { return cudaErrorNoDevice; }
cudaError_t opt_charcount(const uint8_t *, size_t, uint64_t *, void *, size_t, cudaStream_t) {
  return cudaErrorNoDevice;
}
#endif
