// Rung 2: each block counts into a table of its own in shared memory, and merges it once.
//
// Shared memory is on the multiprocessor, so its atomics are quick and only one block contends.
// Global atomics drop from one for each ID to one for each bin and block.
//
// Bottleneck: a thread asks for 4 bytes and waits. Too few are in flight to keep memory busy.
#include "common/gpu/block_table.cuh"
#include "histogram/ladder/rungs.h"

#if BINS_FIT_A_BLOCK
namespace cudalabs::histogram {
namespace {

constexpr unsigned threads = 512;

__global__ void count_in_shared_memory(const uint32_t *input, size_t height, size_t width,
                                       size_t pitch, Totals *totals) {
  __shared__ BlockTable<Totals::bins> table;
  table.clear();
  for (size_t row = blockIdx.x; row < height; row += gridDim.x) {
    for (size_t column = threadIdx.x; column < width; column += threads) {
      table.add(input[row * pitch + column]);
    }
  }
  table.merge_into(totals->counts);
}

}  // namespace

cudaError_t shared_atomics(const uint32_t *input, size_t height, size_t width, size_t pitch,
                           uint8_t *bins, void *workspace, size_t workspace_bytes,
                           cudaStream_t stream) {
  auto *totals = static_cast<Totals *>(workspace);
  RETURN_IF_FAILED(clear_totals(workspace, workspace_bytes, stream));
  count_in_shared_memory<<<resident_blocks(threads), threads, 0, stream>>>(input, height, width,
                                                                           pitch, totals);
  return clamp_totals(totals, bins, stream);
}

}  // namespace cudalabs::histogram
#endif
