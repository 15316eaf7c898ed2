// The score of an int64 that has no short code. No atomic is this wide, so each block leaves its
// best in memory, and the last one compares them.
#pragma once

#include "mode/library/mode_call.cuh"

namespace cudalabs::mode {

using WideScore = unsigned __int128;

template <class Key>
using ScoreOf = std::conditional_t<is_int64<Key>, WideScore, Score>;

constexpr WideScore score_of(uint64_t value, uint32_t count) {
  return WideScore{count} << 64 | (value ^ INT64_MAX);
}

template <>
__device__ inline WideScore warp_best(WideScore score) {
  const uint32_t count = score >> 64, most = warp_best(count);
  return WideScore{most} << 64 | warp_best<uint64_t>(count == most ? score : 0);
}

// Every block calls this once. Returns true in the one thread that then writes the result.
__device__ inline bool keep_grid_best(MethodResult *result, WideScore *of_blocks, WideScore score) {
  with_block_best(score, [&](WideScore best) { of_blocks[blockIdx.x] = best; });
  if (!is_last_block(&result->finished)) return false;
  for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x)
    score = std::max(score, of_blocks[block]);
  with_block_best(score, [&](WideScore best) {
    result->origin = static_cast<uint64_t>(best) ^ INT64_MAX;
    result->best = score_of(0U, best >> 64);
  });
  return threadIdx.x == 0;
}

}  // namespace cudalabs::mode
