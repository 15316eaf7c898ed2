// The top rung: keep the memory system busy from the first cycle to the last.
//
// - Blocks take tiles from a queue, so none runs dry while another has work left (TileReader).
// - A block counts into eight copies of the table, so no input piles up on a bank (SharedCounts).
// - Each global counter knows how many blocks have added to it, so one atomic both merges a bin and
//   tells the last block to write it (add_across_grid).
// - On a long input, blocks compare notes now and then, and stop reading once every bin is full.
//
// What remains is the time to read the input, and about a microsecond to merge.
#include "opt_2dhisto.h"

#include "common/gpu/grid_sum.cuh"
#include "common/gpu/launch.cuh"
#include "common/gpu/shared_counts.cuh"
#include "common/gpu/tile_reader.cuh"
#include "ref_2dhisto.h"

using namespace cudalabs;

// Each bin needs a thread to merge it. With more bins, labs/histogram/engine/ takes over.
#if HISTO_HEIGHT * HISTO_WIDTH <= 1024

namespace {

constexpr unsigned bin_count = HISTO_HEIGHT * HISTO_WIDTH;

// With eight copies, four lanes share four banks: no conflict is worse than four-way, which still
// keeps up with memory. More copies only take longer to clear and to sum.
using Table = SharedCounts<bin_count, 8>;

// All zero between calls.
struct Workspace {
  uint32_t sums[bin_count];
  uint32_t tile_queue;
};

__global__ void __launch_bounds__(tile_threads, 1)
    saturating_histogram(Tiling<uint32_t> input, uint8_t *bins, Workspace *workspace,
                         unsigned first_round) {
  __shared__ Table table;
  const unsigned bin = threadIdx.x;

  // Clamping each block's share changes no result, and keeps the sum small.
  uint32_t sent = 0;
  const auto not_yet_sent = [&](uint64_t count) {
    const uint32_t part = min(count, uint64_t{UINT8_MAX}) - sent;
    sent += part;
    return part;
  };
  const auto my_bin_is_open = [&](uint64_t count) {
    return bin < bin_count && add_early(&workspace->sums[bin], not_yet_sent(count)) < UINT8_MAX;
  };
  const uint64_t count =
      count_tiles(input, &workspace->tile_queue, table, first_round, my_bin_is_open);
  if (bin >= bin_count) return;

  const GridSum sum = add_across_grid(&workspace->sums[bin], not_yet_sent(count));
  if (sum.complete) bins[bin] = min(sum.value, UINT8_MAX);
}

}  // namespace

size_t opt_2dhisto_workspace_bytes() { return sizeof(Workspace); }

cudaError_t opt_2dhisto_prepare(void *workspace, size_t workspace_bytes, cudaStream_t stream) {
  if (!holds(workspace, workspace_bytes, sizeof(Workspace))) return cudaErrorInvalidValue;
  return cudaMemsetAsync(workspace, 0, sizeof(Workspace), stream);
}

cudaError_t opt_2dhisto(const uint32_t *input, size_t height, size_t width, size_t pitch,
                        uint8_t *bins, void *workspace, size_t workspace_bytes,
                        cudaStream_t stream) {
  if (!is_valid_array(input, height, width, pitch) || bins == nullptr ||
      !holds(workspace, workspace_bytes, sizeof(Workspace))) {
    return cudaErrorInvalidValue;
  }
  const Tiling<uint32_t> tiling(input, height, width, pitch);
  const unsigned blocks = tiling.blocks();
  auto *state = static_cast<Workspace *>(workspace);
  // A short input ends within its first round: there, comparing notes would cost more than it
  // saves.
  const bool may_stop = tiling.tiles() > 64 * blocks;
  saturating_histogram<<<blocks, tile_threads, 0, stream>>>(tiling, bins, state,
                                                            may_stop ? 2 : UINT32_MAX);
  if (may_stop) RETURN_IF_FAILED(cudaMemsetAsync(&state->tile_queue, 0, sizeof(uint32_t), stream));
  return cudaGetLastError();
}

#endif
