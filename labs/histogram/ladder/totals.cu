// The steps before and after counting, which the lower rungs share.
#include "common/gpu/launch.cuh"
#include "histogram/ladder/rungs.h"

namespace cudalabs::histogram {
namespace {

__global__ void clamp(const Totals *totals, uint8_t *bins) {
  const size_t bin = grid_thread();
  if (bin < Totals::bins) bins[bin] = min(totals->counts[bin], uint64_t{UINT8_MAX});
}

}  // namespace

cudaError_t clear_totals(void *workspace, size_t workspace_bytes, cudaStream_t stream) {
  if (!holds(workspace, workspace_bytes, sizeof(Totals))) return cudaErrorInvalidValue;
  return cudaMemsetAsync(workspace, 0, sizeof(Totals), stream);
}

cudaError_t clamp_totals(const Totals *totals, uint8_t *bins, cudaStream_t stream) {
  constexpr unsigned threads = 256;
  clamp<<<ceil_div(Totals::bins, threads), threads, 0, stream>>>(totals, bins);
  return cudaGetLastError();
}

}  // namespace cudalabs::histogram
