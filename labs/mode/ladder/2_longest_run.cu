// Rung 2: sort into the workspace, and find the longest run without writing the runs down.
//
// Nothing is allocated, and the sorted values are read about once. CUB is the library below Thrust.
//
// Bottleneck: the sort, which takes 8 bits at a time, and so moves every value four times.
#include <cub/device/device_radix_sort.cuh>

#include "opt_mode.h"

namespace {

constexpr unsigned threads = 1024;

// The count in the high 32 bits and the value in the low 32, so that atomicMax can compare both.
// XOR with INT32_MAX reverses the order of the values: of two equal counts, the smaller value wins.
using Score = unsigned long long;

__device__ Score score_of(uint32_t value, uint32_t count) {
  return Score{count} << 32 | (value ^ INT32_MAX);
}

// Finds the best score of a warp first, so that only one of its 32 threads needs an atomic.
__device__ void keep_best(Score *best, Score score) {
  for (int step = 1; step < 32; step *= 2)
    score = max(score, __shfl_xor_sync(0xffffffff, score, step));
  if (threadIdx.x % 32 == 0) atomicMax(best, score);
}

__global__ void write_mode(const Score *best, Mode *mode) {
  mode->value = static_cast<int32_t>(*best) ^ INT32_MAX;
  mode->count = *best >> 32;
}

// The thread at the start of a run measures it. Its strides double until one would pass the run's
// end, and then they halve, so even a huge run takes few loads.
__global__ void find_longest_run(const int32_t *sorted, size_t size, Score *best) {
  Score score = 0;
  for (size_t i = blockIdx.x * threads + threadIdx.x; i < size; i += gridDim.x * threads) {
    const int32_t value = sorted[i];
    if (i > 0 && sorted[i - 1] == value) continue;
    const auto is_in_run = [&](size_t distance) {
      return i + distance < size && sorted[i + distance] == value;
    };
    size_t last = 0, stride = 1;
    for (; is_in_run(last + stride); stride *= 2) last += stride;
    for (stride /= 2; stride > 0; stride /= 2) {
      if (is_in_run(last + stride)) last += stride;
    }
    score = max(score, score_of(value, last + 1));
  }
  keep_best(best, score);
}

// Given no memory, CUB does nothing but set `bytes` to what it needs.
cudaError_t sort_by_bits(int begin, int end, const int32_t *from, int32_t *to, uint32_t size,
                         void *memory, size_t &bytes, cudaStream_t stream) {
  return cub::DeviceRadixSort::SortKeys(memory, bytes, from, to, size, begin, end, stream);
}

size_t sort_bytes(size_t size) {
  size_t bytes = 0;
  sort_by_bits(0, 32, nullptr, nullptr, size, nullptr, bytes, nullptr);
  return bytes;
}

// As many blocks as the GPU can run at once. An SM is one of its multiprocessors.
unsigned blocks_to_fill_gpu() {
  int device = 0, sms = 1, threads_an_sm = threads;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device);
  cudaDeviceGetAttribute(&threads_an_sm, cudaDevAttrMaxThreadsPerMultiProcessor, device);
  return sms * (threads_an_sm / threads);
}

}  // namespace

size_t opt_mode_workspace_bytes(size_t size) {
  return sizeof(Score) + size * sizeof(int32_t) + sort_bytes(size);
}

cudaError_t opt_mode(const int32_t *values, size_t size, Mode *mode, void *workspace,
                     size_t /*workspace_bytes*/, cudaStream_t stream) {
  auto *best = static_cast<Score *>(workspace);
  auto *sorted = reinterpret_cast<int32_t *>(best + 1);
  size_t bytes = sort_bytes(size);

  cudaMemsetAsync(best, 0, sizeof(Score), stream);
  const cudaError_t status =
      sort_by_bits(0, 32, values, sorted, size, sorted + size, bytes, stream);
  if (status != cudaSuccess) return status;
  find_longest_run<<<blocks_to_fill_gpu(), threads, 0, stream>>>(sorted, size, best);
  write_mode<<<1, 1, 0, stream>>>(best, mode);
  return cudaGetLastError();
}
