// Matches as one bit for each byte of the text, and the step from those bits to sorted offsets.
//
// Threads find matches in no particular order. Bits need no order, and once each group of them has
// been counted, a prefix sum says where in the output each group's offsets belong.
#pragma once

#include "common/gpu/launch.cuh"
#include "common/include/cudalabs/keyword.h"

namespace cudalabs::search {

constexpr unsigned mask_bits = 64;
constexpr unsigned group_bits = warp_size * mask_bits;  // A warp's masks make a group.

// Lies in a workspace.
struct MatchMasks {
  static size_t bytes(size_t bits);
  MatchMasks(void *memory, size_t bits);

  size_t groups;
  uint64_t *masks;   // Those of a group without matches are never read.
  uint64_t *counts;  // One for each group.
  int64_t *origin;   // The offset that bit 0 stands for.
  void *scratch;

  // Each lane of a warp gives one mask, and together they are group number `group`.
  __device__ void store_group(size_t group, uint64_t mask) const {
    const unsigned lane = threadIdx.x % warp_size;
    unsigned count = 0;
    if (__any_sync(all_lanes, mask != 0)) {
      masks[group * warp_size + lane] = mask;
      count = __popcll(mask);
      for (unsigned step = 1; step < warp_size; step *= 2) {
        count += __shfl_xor_sync(all_lanes, count, static_cast<int>(step));
      }
    }
    if (lane == 0) counts[group] = count;
  }
};

// Takes the masks, their counts and their origin, and fills `matches`.
cudaError_t write_matches(const MatchMasks &marked, Matches matches, cudaStream_t stream);

}  // namespace cudalabs::search
