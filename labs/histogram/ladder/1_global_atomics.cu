// Rung 1: every thread adds its IDs straight into counters in global memory.
//
// There is no atomic for a byte, let alone one that stops at 255. So count in wide counters, and
// clamp them afterwards: three steps, because clearing must end before any block starts to count.
//
// Bottleneck: atomics on one address take turns, and most IDs share a few hundred addresses.
#include "common/gpu/launch.cuh"
#include "histogram/ladder/rungs.h"

namespace cudalabs::histogram {
namespace {

constexpr unsigned threads = 256;

__global__ void count_in_global_memory(const uint32_t *input, size_t height, size_t width,
                                       size_t pitch, Totals *totals) {
  for (size_t row = blockIdx.x; row < height; row += gridDim.x) {
    for (size_t column = threadIdx.x; column < width; column += threads) {
      atomic_add(&totals->counts[input[row * pitch + column]], 1);
    }
  }
}

}  // namespace

cudaError_t global_atomics(const uint32_t *input, size_t height, size_t width, size_t pitch,
                           uint8_t *bins, void *workspace, size_t workspace_bytes,
                           cudaStream_t stream) {
  auto *totals = static_cast<Totals *>(workspace);
  RETURN_IF_FAILED(clear_totals(workspace, workspace_bytes, stream));
  count_in_global_memory<<<resident_blocks(threads), threads, 0, stream>>>(input, height, width,
                                                                           pitch, totals);
  return clamp_totals(totals, bins, stream);
}

}  // namespace cudalabs::histogram
