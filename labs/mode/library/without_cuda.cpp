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

namespace cudalabs {
size_t gpu_array_mode_workspace_bytes(const Numbers &, const Shape &) { return 0; }
cudaError_t gpu_array_mode(const Numbers &, const Shape &, ValueCounts, Nans, void *, size_t,
                           cudaStream_t) {
  return cudaErrorNoDevice;
}
size_t gpu_unique_counts_workspace_bytes(const Numbers &, const Shape &) { return 0; }
cudaError_t gpu_unique_counts(const Numbers &, const Shape &, const MakeRoom &, void *, size_t,
                              cudaStream_t) {
  return cudaErrorNoDevice;
}
}  // namespace cudalabs
#endif
