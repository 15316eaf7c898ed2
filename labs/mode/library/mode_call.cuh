// What the methods share: the input, the workspace, and the best value so far.
#pragma once

#include "common/gpu/launch.cuh"
#include "mode/library/methods.h"
#include "mode/ref_mode.h"

namespace cudalabs::mode {

// A count and a value in one number. A greater score is a greater count, or else a smaller value.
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

// A whole block calls this, once. Thousands of warps that end together would queue at `best`.
__device__ inline void keep_block_best(Score *best, Score score) {
  __shared__ Score of_warps[warp_size];
  score = warp_best(score);
  if (threadIdx.x % warp_size == 0) of_warps[threadIdx.x / warp_size] = score;
  __syncthreads();
  if (threadIdx.x >= warp_size) return;
  score = warp_best(threadIdx.x < blockDim.x / warp_size ? of_warps[threadIdx.x] : 0);
  if (threadIdx.x == 0) atomicMax(best, score);
}

// What the kernels of a method report. Each method starts it at zero.
struct MethodResult {
  Score best;
  uint32_t rival_bound;  // No value that a count left out occurs more often than this.
  uint32_t has_large_group;
  uint32_t tile_queue, finished;  // For TileQueue and is_last_block.
  uint32_t seed, unused;

  __device__ void give_up() { atomicMax(&rival_bound, UINT32_MAX); }
  bool is_proven() const { return count_in(best) > rival_bound; }
};

struct ModeCall {
  static constexpr size_t alignment = 256;
  static size_t bytes(size_t scratch_bytes) {
    return sizeof(MethodResult) + alignment + scratch_bytes;
  }

  ModeCall(const int32_t *input, size_t input_size, void *workspace, cudaStream_t on)
      : values(reinterpret_cast<const uint32_t *>(input)),
        size(input_size),
        result(static_cast<MethodResult *>(workspace)),
        scratch(reinterpret_cast<std::byte *>(result + 1) +
                -reinterpret_cast<uintptr_t>(result + 1) % alignment),
        stream(on) {}

  const int32_t *signed_values() const { return reinterpret_cast<const int32_t *>(values); }
  void note(Method method) { used.set(static_cast<size_t>(method)); }

  cudaError_t clear_result() const {
    return cudaMemsetAsync(result, 0, sizeof(MethodResult), stream);
  }

  // Waits for the stream.
  template <class T>
  cudaError_t fetch(T &to, const T *from, size_t bytes = sizeof(T)) const {
    RETURN_IF_FAILED(cudaGetLastError());
    RETURN_IF_FAILED(cudaMemcpyAsync(&to, from, bytes, cudaMemcpyDeviceToHost, stream));
    return cudaStreamSynchronize(stream);
  }

  // Writes the better of MethodResult::best and `rival`.
  cudaError_t write_best(Mode *mode, Score rival = 0) const;

  const uint32_t *values;  // Only equality matters, so the sign does not.
  size_t size;
  MethodResult *result;
  std::byte *scratch;
  cudaStream_t stream;
  Methods used;
};

}  // namespace cudalabs::mode
