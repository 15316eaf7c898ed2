// In a build without nvcc, these take the place of the entry points.
#include "common/include/cudalabs/array_histogram.h"
#include "histogram/library/binning/even_edges.h"
#include "histogram/library/extremes/extremes.h"
#include "opt_2dhisto.h"

#ifdef CUDA_IS_ABSENT
size_t opt_2dhisto_workspace_bytes() { return 0; }
cudaError_t opt_2dhisto_prepare(void *, size_t, cudaStream_t) { return cudaErrorNoDevice; }
cudaError_t opt_2dhisto(const uint32_t *, size_t, size_t, size_t, uint8_t *, void *, size_t,
                        cudaStream_t) {
  return cudaErrorNoDevice;
}

namespace cudalabs::histogram {
size_t gpu_histogram_workspace_bytes(size_t, size_t) { return 0; }
cudaError_t gpu_histogram_prepare(void *, size_t, cudaStream_t) { return cudaErrorNoDevice; }
cudaError_t gpu_histogram(const Samples &, const Binning &, const Counts &, void *, size_t,
                          cudaStream_t) {
  return cudaErrorNoDevice;
}
size_t gpu_array_histogram_workspace_bytes(const Arrays &, const Totals &) { return 0; }
cudaError_t gpu_array_histogram(const Arrays &, const Totals &, void *, size_t, cudaStream_t) {
  return cudaErrorNoDevice;
}
size_t gpu_bincount_workspace_bytes(const Arrays &) { return 0; }
cudaError_t gpu_try_bincount(const Arrays &, uint64_t *, IdSurvey &, void *, cudaStream_t) {
  return cudaErrorNoDevice;
}
cudaError_t gpu_extremes(const View &, void *, void *, cudaStream_t) { return cudaErrorNoDevice; }
cudaError_t EvenEdges::write_on_gpu(cudaStream_t) const { return cudaErrorNoDevice; }  // NOLINT
}  // namespace cudalabs::histogram
#endif
