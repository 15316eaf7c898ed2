// The top rung: a table for each lane, fed from a queue of tiles, in one launch.
//
// With 32 copies of the table, each lane has a bank to itself. A warp's 32 additions then take one
// cycle of shared memory whatever the text, so random bytes count as fast as English does.
//
// What remains is the time to read the text.
#include "charcount/opt_charcount.h"

#include "charcount/ref_charcount.h"
#include "common/gpu/grid_sum.cuh"
#include "common/gpu/launch.cuh"
#include "common/gpu/shared_counts.cuh"

using namespace cudalabs;

namespace {

// All zero between calls.
struct Workspace {
  uint64_t sums[byte_values];
  uint32_t tile_queue;
};

__global__ void __launch_bounds__(tile_threads, 1)
    count_bytes(Tiling<uint8_t> text, uint64_t *counts, Workspace *workspace) {
  __shared__ SharedCounts<byte_values, warp_size> table;
  const unsigned byte = threadIdx.x;
  const uint64_t share = count_tiles(text, &workspace->tile_queue, table, longest_round,
                                     [](uint64_t) { return true; });
  if (byte >= byte_values) return;

  const GridSum sum = add_across_grid(&workspace->sums[byte], share);
  if (sum.complete) counts[byte] = sum.value;
}

}  // namespace

size_t opt_charcount_workspace_bytes() { return sizeof(Workspace); }

cudaError_t opt_charcount_prepare(void *workspace, size_t workspace_bytes, cudaStream_t stream) {
  if (!holds(workspace, workspace_bytes, sizeof(Workspace))) return cudaErrorInvalidValue;
  return cudaMemsetAsync(workspace, 0, sizeof(Workspace), stream);
}

cudaError_t opt_charcount(const uint8_t *text, size_t size, uint64_t *counts, void *workspace,
                          size_t workspace_bytes, cudaStream_t stream) {
  if (!is_valid_array(text, size) || !is_valid_array(counts, byte_values) ||
      !holds(workspace, workspace_bytes, sizeof(Workspace))) {
    return cudaErrorInvalidValue;
  }
  const Tiling<uint8_t> tiling(text, size);
  count_bytes<<<tiling.blocks(), tile_threads, 0, stream>>>(tiling, counts,
                                                            static_cast<Workspace *>(workspace));
  return cudaGetLastError();
}
