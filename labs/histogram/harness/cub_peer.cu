#include "histogram/harness/cub_peer.h"

#include <cub/device/device_histogram.cuh>

#include "common/gpu/launch.cuh"

namespace cudalabs::histogram {
namespace {

constexpr unsigned threads = 256;

__global__ void convert(const uint32_t *counters, size_t bins, Counts counts) {
  const size_t bin = grid_thread();
  if (bin == 0 && counts.rejected != nullptr) *counts.rejected = {};
  if (bin >= bins) return;
  if (counts.exact != nullptr) counts.exact[bin] = counters[bin];
  if (counts.saturating != nullptr) counts.saturating[bin] = min(counters[bin], UINT8_MAX);
}

}  // namespace

// CUB keeps one table in global memory for each block that can be resident.
size_t cub_workspace_bytes(size_t bins, size_t /*samples*/) {
  return 1024 + bins * sizeof(uint32_t) * (1 + resident_blocks(256));
}

cudaError_t cub_histogram(const Samples &samples, const Binning &binning, const Counts &counts,
                          void *workspace, size_t workspace_bytes, cudaStream_t stream) {
  const size_t bins = binning.bins();
  auto *counters = static_cast<uint32_t *>(workspace);
  size_t scratch_bytes = workspace_bytes - bins * sizeof(uint32_t);
  if (samples.size() == 0) {
    RETURN_IF_FAILED(cudaMemsetAsync(counters, 0, bins * sizeof(uint32_t), stream));
  } else {  // CUB is faster with `float` levels than with integers.
    RETURN_IF_FAILED(cub::DeviceHistogram::HistogramEven(
        counters + bins, scratch_bytes, static_cast<const uint32_t *>(samples.values), counters,
        static_cast<int>(bins + 1), 0.0F, static_cast<float>(bins),
        static_cast<int64_t>(samples.width), static_cast<int64_t>(samples.height),
        samples.pitch * sizeof(uint32_t), stream));
  }
  convert<<<ceil_div(bins, threads), threads, 0, stream>>>(counters, bins, counts);
  return cudaGetLastError();
}

}  // namespace cudalabs::histogram
