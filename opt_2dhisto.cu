// The top rung: counts a 2D array of IDs into bins that stop at 255, in one launch. Read the ladder
// in labs/histogram/ladder/ first.
//
// Each SM runs one block of 1024 threads. The blocks take tiles of the input from a queue, and
// count them in shared memory. For each tile, a thread makes two 16-byte loads. At the end, each
// thread merges one bin into global memory.
//
// The goal is to keep the memory system busy from the first cycle to the last. Rung 5 has the queue
// already, and this adds three ideas:
//
// - A block counts into eight copies of its table, so that no input causes bad bank conflicts.
// - Each global sum also counts the blocks that have added to it. One atomic then merges a bin, and
//   also tells the last block that it must write that bin.
// - On a long input, blocks publish their counts every few tiles, and stop once every bin is full.
//
// What remains is the time to read the input, and about a microsecond to merge.
#include "opt_2dhisto.h"

#include "common/arguments.h"
#include "common/gpu/tiling.cuh"
#include "ref_2dhisto.h"

using namespace cudalabs;

// Each bin needs a thread to merge it. For more than 1024 bins, opt_2dhisto is defined in
// labs/histogram/library/gpu/one_series.cu instead.
#if HISTO_HEIGHT * HISTO_WIDTH <= 1024

namespace {

constexpr unsigned bin_count = HISTO_HEIGHT * HISTO_WIDTH;

// A bin's copies lie side by side, and a thread always uses the same copy. So four threads of a
// warp share four banks, and no bank conflict is worse than four-way. That still keeps up with
// global memory. More copies would only take longer to clear and to sum.
constexpr unsigned copies = 8;

// A global sum packs two numbers. sum % one_block is the bin's count, to which each block adds at
// most 255. sum / one_block is the number of blocks that have finished.
constexpr uint32_t one_block = 1 << 20;

// A block publishes its counts after each round of tiles. Even a round of this many tiles cannot
// overflow a 32-bit counter.
constexpr unsigned longest_round = 512;

// All zero between calls.
struct Workspace {
  uint32_t sums[bin_count];
  uint32_t tile_queue;
};

// The table is cleared and summed 16 bytes at a time: a bin is two uint4.
__device__ void clear(uint4 *table) {
  for (unsigned i = threadIdx.x; i < 2 * bin_count; i += blockDim.x) table[i] = uint4{};
}

__device__ uint32_t sum_of_copies(const uint4 *table, unsigned bin) {
  // A bin takes 8 banks, so bins b and b + 4 are in the same banks. To avoid a conflict, their
  // threads read the two halves in opposite orders.
  const unsigned first = bin / 4 % 2;
  const uint4 a = table[2 * bin + first], b = table[2 * bin + 1 - first];
  return a.x + a.y + a.z + a.w + b.x + b.y + b.z + b.w;
}

__global__ void __launch_bounds__(tile_threads, 1)
    saturating_histogram(Tiling<uint32_t> input, uint8_t *bins, Workspace *workspace,
                         unsigned round) {
  __shared__ alignas(uint4) uint32_t counts[bin_count][copies];
  __shared__ uint32_t next_tile[2];  // Used in turn, so none is overwritten while it is being read.
  auto *table = reinterpret_cast<uint4 *>(counts);
  const auto count = [&](uint32_t id) { atomicAdd(&counts[id][threadIdx.x % copies], 1); };
  const unsigned bin = threadIdx.x;  // The bin that this thread merges.
  uint32_t published = 0;            // What the block has added to that bin's sum: at most 255.

  // A block's first two tiles are blockIdx.x and blockIdx.x + gridDim.x. After those, ticket t from
  // the queue means tile t + 2 * gridDim.x. This first ticket wraps below zero on purpose: the same
  // formula then gives the second tile.
  uint32_t ticket = blockIdx.x - gridDim.x;
  TileShare<uint32_t> loaded = input.load(blockIdx.x);  // This arrives while the table is cleared.
  clear(table);
  __syncthreads();
  input.read_edges(count);

  for (unsigned turn = 0, left_in_round = round;; turn ^= 1) {
    if (threadIdx.x == 0) {
      next_tile[turn] = ticket + 2 * gridDim.x;
      // The ticket is taken one tile ahead, so that no thread waits for the atomic. Taking the
      // grid's last ticket wraps the queue back to zero.
      ticket = atomicInc(&workspace->tile_queue, input.tiles() - 1);
    }
    __syncthreads();
    const uint32_t tile = next_tile[turn];
    loaded.for_each(count);
    if (tile >= input.tiles()) break;
    loaded = input.load(tile);
    if (--left_in_round > 0) continue;

    // The round is over: publish the counts so far, and see whether any bin is still below 255.
    __syncthreads();
    bool is_below_255 = false;
    if (bin < bin_count) {
      const uint32_t more = min(sum_of_copies(table, bin), UINT8_MAX - published);
      published += more;
      is_below_255 = (atomicAdd(&workspace->sums[bin], more) + more) % one_block < UINT8_MAX;
    }
    const bool any_is_below_255 = __syncthreads_or(is_below_255);
    clear(table);
    if (!any_is_below_255) break;
    left_in_round = round = min(4 * round, longest_round);
  }

  // Merge. For each bin, the block that adds to it last writes the result and resets the sum.
  __syncthreads();
  if (bin >= bin_count) return;
  const uint32_t mine = one_block + min(sum_of_copies(table, bin), UINT8_MAX - published);
  const uint32_t sum = atomicAdd(&workspace->sums[bin], mine) + mine;
  if (sum / one_block == gridDim.x) {
    bins[bin] = min(sum % one_block, UINT8_MAX);
    atomicExch(&workspace->sums[bin], 0);
  }
}

}  // namespace

size_t opt_2dhisto_workspace_bytes() { return sizeof(Workspace); }

cudaError_t opt_2dhisto_prepare(void *workspace, size_t workspace_bytes, cudaStream_t stream) {
  if (!workspace_is_valid(workspace, workspace_bytes, sizeof(Workspace)))
    return cudaErrorInvalidValue;
  return cudaMemsetAsync(workspace, 0, sizeof(Workspace), stream);
}

cudaError_t opt_2dhisto(const uint32_t *input, size_t height, size_t width, size_t pitch,
                        uint8_t *bins, void *workspace, size_t workspace_bytes,
                        cudaStream_t stream) {
  if (!is_valid_array(input, height, width, pitch) || bins == nullptr ||
      !workspace_is_valid(workspace, workspace_bytes, sizeof(Workspace))) {
    return cudaErrorInvalidValue;
  }
  const Tiling<uint32_t> tiling(input, height, width, pitch);
  const unsigned blocks = tiling.blocks();
  auto *state = static_cast<Workspace *>(workspace);
  // A short input is counted in one round, because publishing would cost more than it saves.
  const bool may_stop = tiling.tiles() > 64 * blocks;
  const unsigned first_round = may_stop ? 2 : UINT32_MAX;
  saturating_histogram<<<blocks, tile_threads, 0, stream>>>(tiling, bins, state, first_round);
  // If the blocks stop early, the queue does not wrap back to zero by itself.
  if (may_stop) cudaMemsetAsync(&state->tile_queue, 0, sizeof(uint32_t), stream);
  return cudaGetLastError();
}

#endif
