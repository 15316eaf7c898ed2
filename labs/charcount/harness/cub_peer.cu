#include "charcount/harness/cub_peer.h"

#include <cub/device/device_histogram.cuh>

#include "charcount/ref_charcount.h"
#include "common/gpu/launch.cuh"

namespace cudalabs::charcount {
namespace {

constexpr size_t counter_bytes = byte_values * sizeof(uint32_t);

__global__ void widen(const uint32_t *narrow, uint64_t *counts) {
  counts[threadIdx.x] = narrow[threadIdx.x];
}

}  // namespace

// CUB keeps one table in global memory for each block that can be resident.
size_t cub_workspace_bytes() { return counter_bytes * (2 + resident_blocks(128)); }

cudaError_t cub_charcount(const uint8_t *text, size_t size, uint64_t *counts, void *workspace,
                          size_t workspace_bytes, cudaStream_t stream) {
  if (size == 0) return cudaMemsetAsync(counts, 0, byte_values * sizeof(uint64_t), stream);
  auto *narrow = static_cast<uint32_t *>(workspace);
  size_t scratch_bytes = workspace_bytes - counter_bytes;
  constexpr int bins = byte_values;
  RETURN_IF_FAILED(cub::DeviceHistogram::HistogramEven(narrow + bins, scratch_bytes, text, narrow,
                                                       bins + 1, 0, bins,
                                                       static_cast<int64_t>(size), stream));
  widen<<<1, bins, 0, stream>>>(narrow, counts);
  return cudaGetLastError();
}

}  // namespace cudalabs::charcount
