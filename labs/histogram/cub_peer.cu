// The vendor's way: CUB's even histogram, then a clamp.
#include <cub/device/device_histogram.cuh>

#include "common/gpu/launch.cuh"
#include "histogram/ladder/rungs.h"

namespace cudalabs::histogram {
namespace {

constexpr unsigned bin_count = Totals::bins;
constexpr size_t counter_bytes = bin_count * sizeof(uint32_t);

// CUB is faster with `float` levels than with integers, and they are exact up to 2^24 bins.
cudaError_t count(void *scratch, size_t &scratch_bytes, const uint32_t *input, size_t height,
                  size_t width, size_t pitch, uint32_t *counts, cudaStream_t stream) {
  return cub::DeviceHistogram::HistogramEven(
      scratch, scratch_bytes, input, counts, bin_count + 1, 0.0F, static_cast<float>(bin_count),
      static_cast<int64_t>(width), static_cast<int64_t>(height), pitch * sizeof(uint32_t), stream);
}

__global__ void clamp(const uint32_t *counts, uint8_t *bins) {
  const size_t bin = grid_thread();
  if (bin < bin_count) bins[bin] = min(counts[bin], UINT8_MAX);
}

}  // namespace

// CUB keeps one table in global memory for each block that can be resident.
size_t cub_workspace_bytes() { return counter_bytes * (2 + resident_blocks(128)); }

cudaError_t cub_histogram(const uint32_t *input, size_t height, size_t width, size_t pitch,
                          uint8_t *bins, void *workspace, size_t workspace_bytes,
                          cudaStream_t stream) {
  if (height == 0 || width == 0) return cudaMemsetAsync(bins, 0, bin_count, stream);
  auto *counts = static_cast<uint32_t *>(workspace);
  size_t scratch_bytes = workspace_bytes - counter_bytes;
  RETURN_IF_FAILED(
      count(counts + bin_count, scratch_bytes, input, height, width, pitch, counts, stream));
  constexpr unsigned threads = 256;
  clamp<<<ceil_div(bin_count, threads), threads, 0, stream>>>(counts, bins);
  return cudaGetLastError();
}

}  // namespace cudalabs::histogram
