// Rung 2: a bit for each place instead of a byte, and nothing at all where there is no match.
//
// A ballot packs the answers of a warp's 32 threads into one word. The prefix sum then has only one
// count for each 2048 places.
//
// Bottleneck: each place still costs a load of one byte and a dozen instructions.
#include <algorithm>
#include <cub/device/device_scan.cuh>

#include "opt_search.h"

namespace {

constexpr unsigned threads = 256;
constexpr unsigned all_lanes = 0xffffffff;  // A lane is one of the 32 threads of a warp.

// Each thread has a mask with a bit for each of 64 places. A warp's 2048 places make a group.
size_t groups_for(size_t size) { return (size / (64 * threads) + 1) * (threads / 32); }

// Each lane gets the sum of `value` over itself and the lanes before it.
__device__ unsigned sum_up_to_lane(unsigned value) {
  for (unsigned step = 1; step < 32; step *= 2) {
    const unsigned earlier = __shfl_up_sync(all_lanes, value, step);  // From `step` lanes back.
    if (threadIdx.x % 32 >= step) value += earlier;
  }
  return value;
}

// A group without matches writes no masks, only its count.
__device__ void store_mask(size_t thread, uint64_t mask, uint64_t *masks, uint64_t *counts) {
  unsigned count = 0;
  if (__any_sync(all_lanes, mask != 0)) {  // In any lane.
    masks[thread] = mask;
    count = sum_up_to_lane(__popcll(mask));  // That counts the set bits.
  }
  if (thread % 32 == 31) counts[thread / 32] = count;
}

__global__ void mark_matches(const uint8_t *text, size_t places, Keyword keyword, uint64_t *masks,
                             uint64_t *counts) {
  const size_t thread = size_t{blockIdx.x} * threads + threadIdx.x;
  const unsigned lane = threadIdx.x % 32;
  uint64_t mask = 0;
  for (unsigned turn = 0; turn < 64; ++turn) {
    const size_t place = thread / 32 * 2048 + turn * 32 + lane;
    const uint64_t votes =
        __ballot_sync(all_lanes, place < places && keyword.starts_at(text + place));
    if (lane == turn / 2) mask |= votes << (turn % 2 * 32);  // Two ballots make one mask.
  }
  store_mask(thread, mask, masks, counts);
}

// In `sums`, a group's count includes all the groups before it. Most have nothing to write, so
// each warp takes several, in a grid-stride loop.
__global__ void write_offsets(const uint64_t *masks, const uint64_t *sums, size_t groups,
                              Matches matches) {
  const size_t first = blockIdx.x * threads + threadIdx.x;
  if (first == 0) *matches.total = sums[groups - 1];
  for (size_t thread = first; thread < 32 * groups; thread += gridDim.x * threads) {
    const size_t group = thread / 32;
    const uint64_t before = group == 0 ? 0 : sums[group - 1];
    if (sums[group] == before) continue;

    uint64_t mask = masks[thread];
    uint64_t slot = before + sum_up_to_lane(__popcll(mask)) - __popcll(mask);
    // __ffsll finds the lowest set bit, counting from 1, and mask &= mask - 1 clears it.
    for (; mask != 0 && slot < matches.capacity; mask &= mask - 1) {
      matches.offsets[slot++] = 64 * thread + __ffsll(mask) - 1;
    }
  }
}

// Given no memory, CUB only says how much its prefix sum needs.
size_t scan_bytes(size_t groups) {
  size_t bytes = 0;
  uint64_t *none = nullptr;
  cub::DeviceScan::InclusiveSum(nullptr, bytes, none, none, static_cast<int>(groups));
  return bytes;
}

}  // namespace

size_t opt_search_workspace_bytes(size_t size, size_t /*keyword_size*/) {
  const size_t groups = groups_for(size);
  return groups * (1 + 32) * sizeof(uint64_t) + scan_bytes(groups);
}

cudaError_t opt_search(const uint8_t *text, size_t size, Keyword keyword, Matches matches,
                       void *workspace, size_t /*workspace_bytes*/, cudaStream_t stream) {
  const size_t groups = groups_for(size);
  auto *counts = static_cast<uint64_t *>(workspace);
  uint64_t *masks = counts + groups;
  size_t bytes = scan_bytes(groups);
  const unsigned blocks = 32 * groups / threads;

  mark_matches<<<blocks, threads, 0, stream>>>(text, keyword.places_in(size), keyword, masks,
                                               counts);
  const cudaError_t status = cub::DeviceScan::InclusiveSum(
      masks + 32 * groups, bytes, counts, counts, static_cast<int>(groups), stream);
  write_offsets<<<std::min(blocks, 4096U), threads, 0, stream>>>(masks, counts, groups, matches);
  return status != cudaSuccess ? status : cudaGetLastError();
}
