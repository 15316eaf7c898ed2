// What the methods share: the input, the workspace, and the best value so far.
#pragma once

#include "common/gpu/launch.cuh"
#include "mode/library/any_mode.h"
#include "mode/library/methods.h"

namespace cudalabs::mode {

// A count and a value in one number. A greater score is a greater count, or else a smaller value.
// An int64 does not fit, so its score has its distance from an origin (see MethodResult).
using Score = unsigned long long;

constexpr Score score_of(uint32_t value, uint32_t count) {
  return Score{count} << 32 | (value ^ INT32_MAX);
}
constexpr uint32_t count_in(Score score) { return score >> 32; }
constexpr int32_t value_in(Score score) { return static_cast<int32_t>(score) ^ INT32_MAX; }

__device__ inline void write_mode(Score score, Mode *mode) {
  mode->value = value_in(score);
  mode->count = count_in(score);
}

// A whole warp calls each of these.
template <class T>
__device__ T warp_best(T score) {
  for (int step = 1; step < int{warp_size}; step *= 2)
    score = max(score, __shfl_xor_sync(all_lanes, score, step));
  return score;
}

__device__ inline void keep_best(Score *best, Score score) {
  score = warp_best(score);
  if (threadIdx.x % warp_size == 0 && score > load_relaxed(best)) atomicMax(best, score);
}

// A whole block calls this, and its first thread calls `use` with the best of their scores.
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

// Thousands of warps that end together would queue at `best`.
__device__ inline void keep_block_best(Score *best, Score score) {
  with_block_best(score, [best](Score of_block) { atomicMax(best, of_block); });
}

// What the kernels of a method report. Each method starts it at zero.
struct MethodResult {
  Score best;
  uint32_t rival_bound;  // No value that a count left out occurs more often than this.
  uint32_t has_large_group;
  uint32_t tile_queue, finished;  // For TileQueue and is_last_block.
  uint32_t seed, padding;
  uint64_t origin;  // Of the value in `best`. For int32, it is 0.

  __device__ void give_up() { atomicMax(&rival_bound, UINT32_MAX); }
  constexpr int64_t value() const { return static_cast<int64_t>(origin + value_in(best)); }
  bool is_proven() const { return count_in(best) > rival_bound; }
};

constexpr size_t scratch_alignment = 256;

template <class Value>
size_t array_bytes(size_t size) {
  return round_up(size * sizeof(Value), scratch_alignment);
}

template <class Value>
struct ModeCall {
  using Key = KeyOf<Value>;

  static size_t bytes(size_t scratch_bytes) {
    return sizeof(MethodResult) + scratch_alignment + scratch_bytes;
  }

  ModeCall(const Value *input, size_t input_size, void *workspace, cudaStream_t on)
      : values(reinterpret_cast<const Key *>(input)),
        size(input_size),
        result(static_cast<MethodResult *>(workspace)),
        scratch(reinterpret_cast<std::byte *>(result + 1) +
                -reinterpret_cast<uintptr_t>(result + 1) % scratch_alignment),
        stream(on) {}

  const Value *signed_values() const { return reinterpret_cast<const Value *>(values); }
  void note(Method method) { used.set(static_cast<size_t>(method)); }

  // Starts a method whose scores are of values from `first` on. That one is scored as
  // code_of(first).
  static uint32_t code_of(Key first) { return is_int64<Value> ? 0 : first; }
  cudaError_t clear_result(Key first = 0) const;

  // Waits for the stream.
  template <class T>
  cudaError_t fetch(T &to, const T *from, size_t bytes = sizeof(T)) const {
    RETURN_IF_FAILED(cudaGetLastError());
    RETURN_IF_FAILED(cudaMemcpyAsync(&to, from, bytes, cudaMemcpyDeviceToHost, stream));
    return cudaStreamSynchronize(stream);
  }

  // Writes the better of the result and `rival`.
  cudaError_t write_best(ModeOf<Value> *mode, const MethodResult &rival = {}) const;

  const Key *values;
  uint64_t origin = 0;  // If the values are offsets, what they are from.
  size_t size;
  MethodResult *result;
  std::byte *scratch;
  cudaStream_t stream;
  Methods used;
};

}  // namespace cudalabs::mode
