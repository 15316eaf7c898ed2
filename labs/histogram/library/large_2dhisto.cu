// opt_2dhisto, for a lab that is built with more bins than opt_2dhisto.cu takes.
#include "common/include/cudalabs/general_histogram.h"
#include "opt_2dhisto.h"
#include "ref_2dhisto.h"

#if HISTO_HEIGHT * HISTO_WIDTH > 1024

using namespace cudalabs::histogram;

size_t opt_2dhisto_workspace_bytes() {
  return gpu_histogram_workspace_bytes(size_t{HISTO_HEIGHT} * HISTO_WIDTH, SIZE_MAX);
}

cudaError_t opt_2dhisto_prepare(void *workspace, size_t workspace_bytes, cudaStream_t stream) {
  return gpu_histogram_prepare(workspace, workspace_bytes, stream);
}

cudaError_t opt_2dhisto(const uint32_t *input, size_t height, size_t width, size_t pitch,
                        uint8_t *bins, void *workspace, size_t workspace_bytes,
                        cudaStream_t stream) {
  return gpu_histogram({SampleType::u32, input, nullptr, width, height, pitch},
                       {{HISTO_WIDTH}, {HISTO_HEIGHT}, HISTO_LOG, /*all_valid=*/true},
                       {.saturating = bins}, workspace, workspace_bytes, stream);
}

#endif
