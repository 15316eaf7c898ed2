// Rung 3: stop the sort halfway, since equal values need only be near each other.
//
// Sorted by their low 16 bits, the values fall in 65,536 groups. Within a group, the high 16 bits
// tell them apart, and are few enough to index a table in shared memory. Its counters have 16 bits.
// If a group has more than 65,535 values, or the GPU cannot give a block 128 KiB, the sort is
// finished as in rung 2.
//
// Bottleneck: it moves every value at least twice, even if only ten values are distinct.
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

constexpr unsigned group_count = 1 << 16;
constexpr unsigned table_words = group_count / 2;  // Two counters share a word.
constexpr int table_bytes = table_words * sizeof(uint32_t);

// Arrays for the half-sorted values and the sorted ones follow this, and then CUB's own space.
struct Header {
  Score best;
  uint32_t has_large_group;
  uint32_t starts[group_count + 1];  // Of each group, and then the end of the last.
};

// A binary search for the first value whose group is not below `group`.
__device__ size_t start_of(unsigned group, const int32_t *grouped, size_t size) {
  size_t low = 0;
  for (size_t high = size; low < high;) {
    const size_t middle = (low + high) / 2;
    if ((grouped[middle] & 0xffffU) < group) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

__global__ void find_groups(const int32_t *grouped, size_t size, Header *header) {
  const unsigned group = blockIdx.x * threads + threadIdx.x;
  const size_t end = header->starts[group + 1] = start_of(group + 1, grouped, size);
  if (end - start_of(group, grouped, size) > UINT16_MAX) atomicOr(&header->has_large_group, 1);
}

// A block counts one group at a time. The last addition to a counter sees the value's whole count,
// so the table is never searched.
__global__ void __launch_bounds__(threads) count_groups(const int32_t *grouped, Header *header) {
  extern __shared__ uint32_t table[];
  for (unsigned word = threadIdx.x; word < table_words; word += threads) table[word] = 0;
  Score score = 0;
  for (unsigned group = blockIdx.x; group < group_count; group += gridDim.x) {
    const size_t begin = header->starts[group], end = header->starts[group + 1];
    if (begin == end) continue;
    __syncthreads();  // The table is clear.
    for (size_t i = begin + threadIdx.x; i < end; i += threads) {
      const uint32_t value = grouped[i], high_bits = value >> 16, shift = high_bits % 2 * 16;
      const uint32_t before = atomicAdd(&table[high_bits / 2], 1 << shift) >> shift & 0xffff;
      score = max(score, score_of(value, before + 1));
    }
    __syncthreads();  // All is counted. Only the words that were used need clearing.
    for (size_t i = begin + threadIdx.x; i < end; i += threads) {
      const uint32_t value = grouped[i];
      atomicExch(&table[value >> 17], 0);  // Several threads may clear one word.
    }
  }
  keep_best(&header->best, score);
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

// Enough blocks for all the threads that the GPU can run at once. An SM is one of its
// multiprocessors.
unsigned blocks_to_fill_gpu() {
  int device = 0, sms = 1, threads_an_sm = threads;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device);
  cudaDeviceGetAttribute(&threads_an_sm, cudaDevAttrMaxThreadsPerMultiProcessor, device);
  return sms * (threads_an_sm / threads);
}

}  // namespace

size_t opt_mode_workspace_bytes(size_t size) {
  return sizeof(Header) + 2 * size * sizeof(int32_t) + sort_bytes(size);
}

cudaError_t opt_mode(const int32_t *values, size_t size, Mode *mode, void *workspace,
                     size_t /*workspace_bytes*/, cudaStream_t stream) {
  auto *header = static_cast<Header *>(workspace);
  auto *grouped = reinterpret_cast<int32_t *>(header + 1);
  int32_t *sorted = grouped + size;
  size_t bytes = sort_bytes(size);

  cudaMemsetAsync(header, 0, sizeof(Header), stream);
  cudaError_t status = sort_by_bits(0, 16, values, grouped, size, sorted + size, bytes, stream);
  if (status != cudaSuccess) return status;
  find_groups<<<group_count / threads, threads, 0, stream>>>(grouped, size, header);
  uint32_t has_large_group = 0;
  cudaMemcpyAsync(&has_large_group, &header->has_large_group, sizeof(uint32_t),
                  cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);

  int device = 0, most_shared_bytes = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&most_shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  // With fewer values than groups, most of the time would go into looking at empty ones.
  if (size >= group_count && has_large_group == 0 && table_bytes <= most_shared_bytes) {
    // A kernel must ask before it may have more than 48 KiB.
    cudaFuncSetAttribute(count_groups, cudaFuncAttributeMaxDynamicSharedMemorySize, table_bytes);
    count_groups<<<blocks_to_fill_gpu(), threads, table_bytes, stream>>>(grouped, header);
  } else {  // A radix sort keeps the order of ties, so it can go on where it stopped.
    status = sort_by_bits(16, 32, grouped, sorted, size, sorted + size, bytes, stream);
    find_longest_run<<<blocks_to_fill_gpu(), threads, 0, stream>>>(sorted, size, &header->best);
  }
  write_mode<<<1, 1, 0, stream>>>(&header->best, mode);
  return status != cudaSuccess ? status : cudaGetLastError();
}
