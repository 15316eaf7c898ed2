// How kernels find the best score of a warp, of a block and of the grid, and report it.
#pragma once

#include "common/gpu/prefix_sums.cuh"
#include "mode/library/mode_call.h"

namespace cudalabs::mode {

// Marks the result as unproven, whatever its count.
__device__ inline void give_up(MethodResult *result) {
  atomicMax(&result->rival_bound, UINT32_MAX);
}

// A hash table may hold any int64, so no 32-bit code can stand for one, and its score takes 128
// bits. No atomic is that wide.
using WideScore = unsigned __int128;

template <class Key>
using ScoreOf = std::conditional_t<is_int64<Key>, WideScore, Score>;

constexpr WideScore score_of(uint64_t value, uint32_t count) {
  return WideScore{count} << 64 | (value ^ INT64_MAX);
}
constexpr uint32_t count_in(WideScore score) { return score >> 64; }
constexpr int64_t value_in(WideScore score) { return static_cast<int64_t>(score) ^ INT64_MAX; }

// The best of the values that a thread has considered.
template <class Value>
class BestValue {
 public:
  __device__ explicit BestValue(const Ordinals<Value> &ordinals) : ordinals_(ordinals) {}

  __device__ void consider(Value value, uint32_t count) {
    const bool wins = count > count_ || (count == count_ && value < value_);
    if (wins && count != 0 && !ordinals_.is_omitted(value)) value_ = value, count_ = count;
  }
  __device__ bool may_omit() const { return ordinals_.omits_nans(); }
  __device__ ScoreOf<Value> score() const {
    return score_of(static_cast<KeyOf<Value>>(value_), count_);
  }

 private:
  const Ordinals<Value> &ordinals_;
  Value value_ = 0;
  uint32_t count_ = 0;
};

// A whole warp calls this, and every lane gets the maximum.
template <class T>
__device__ T warp_best(T score) {
  for (int step = 1; step < int{warp_size}; step *= 2)
    score = max(score, __shfl_xor_sync(all_lanes, score, step));
  return score;
}

#if __CUDA_ARCH__ >= 800
template <>
__device__ inline uint32_t warp_best(uint32_t score) {
  return __reduce_max_sync(all_lanes, score);
}

template <>
__device__ inline Score warp_best(Score score) {
  const uint32_t count = score >> 32, most = warp_best(count);
  return Score{most} << 32 | warp_best<uint32_t>(count == most ? score : 0);
}
#endif

template <>
__device__ inline WideScore warp_best(WideScore score) {
  const uint32_t count = score >> 64, most = warp_best(count);
  return WideScore{most} << 64 | warp_best<uint64_t>(count == most ? score : 0);
}

// A whole warp calls this. It raises `best` to the warp's best score.
__device__ inline void keep_best(Score *best, Score score) {
  score = warp_best(score);
  if (threadIdx.x % warp_size == 0 && score > load_relaxed(best)) atomicMax(best, score);
}

// A whole block calls this. Its first thread then calls `use` with the block's best score.
template <class T, class Use>
__device__ void with_block_best(T score, Use use) {
  __shared__ T of_warps[warp_size];
  score = warp_best(score);
  if (threadIdx.x % warp_size == 0) of_warps[threadIdx.x / warp_size] = score;
  __syncthreads();
  if (threadIdx.x >= warp_size) return;
  score = warp_best(threadIdx.x < blockDim.x / warp_size ? of_warps[threadIdx.x] : 0);
  if (threadIdx.x == 0) use(score);
}

// As keep_best, with one atomic for each block. It suits kernels in which thousands of warps end
// together, and would queue at `best`.
__device__ inline void keep_block_best(Score *best, Score score) {
  with_block_best(score, [best](Score of_block) { atomicMax(best, of_block); });
}

// Every block calls this once, and leaves its best score in `of_blocks`. The last to finish
// compares them, and its first thread calls `use` with the best. `finished` is for is_last_block.
template <class T, class Use>
__device__ void with_grid_best(T score, T *of_blocks, uint32_t *finished, Use use) {
  with_block_best(score, [&](T best) { of_blocks[blockIdx.x] = best; });
  if (!is_last_block(finished)) return;
  for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x)
    score = std::max(score, of_blocks[block]);
  with_block_best(score, use);
}

}  // namespace cudalabs::mode
