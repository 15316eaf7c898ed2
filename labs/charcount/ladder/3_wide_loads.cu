// Rung 3: load 16 bytes at a time, with as many threads as the GPU can run at once.
//
// Bottleneck: shared memory has 32 banks, and different counters in one bank take turns. The more
// varied the text, the slower it counts.
#include "opt_charcount.h"
#include "ref_charcount.h"

namespace {

constexpr unsigned threads = 512;

using Total = unsigned long long;  // The 64-bit type that atomicAdd takes.

__device__ void count_word(uint32_t word, uint32_t *table) {
  for (int shift = 0; shift < 32; shift += 8) atomicAdd(&table[word >> shift & 0xff], 1);
}

__global__ void count(const uint8_t *text, size_t size, Total *counts) {
  __shared__ uint32_t table[byte_values];  // Wide enough while a block sees fewer than 2^32 bytes.
  for (unsigned bin = threadIdx.x; bin < byte_values; bin += threads) table[bin] = 0;
  __syncthreads();  // No thread may count before every bin is clear.

  // A 16-byte load must start at a multiple of 16. So the text is a head of up to 15 bytes, then
  // whole vectors, then a tail.
  const size_t head = min(size, (16 - reinterpret_cast<uintptr_t>(text) % 16) % 16);
  const size_t vectors = (size - head) / 16;
  const size_t tail = head + 16 * vectors;

  const size_t first = blockIdx.x * threads + threadIdx.x;
  const size_t stride = gridDim.x * threads;
  for (size_t i = first; i < vectors; i += stride) {
    const uint4 words = reinterpret_cast<const uint4 *>(text + head)[i];
    count_word(words.x, table);
    count_word(words.y, table);
    count_word(words.z, table);
    count_word(words.w, table);
  }
  if (first < head) atomicAdd(&table[text[first]], 1);
  if (tail + first < size) atomicAdd(&table[text[tail + first]], 1);

  __syncthreads();  // No thread may merge before every byte is counted.
  for (unsigned bin = threadIdx.x; bin < byte_values; bin += threads) {
    if (table[bin] != 0) atomicAdd(&counts[bin], table[bin]);
  }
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

size_t opt_charcount_workspace_bytes() { return 0; }

cudaError_t opt_charcount_prepare(void *, size_t, cudaStream_t) { return cudaSuccess; }

cudaError_t opt_charcount(const uint8_t *text, size_t size, uint64_t *counts, void * /*workspace*/,
                          size_t /*workspace_bytes*/, cudaStream_t stream) {
  cudaMemsetAsync(counts, 0, byte_values * sizeof(uint64_t), stream);
  count<<<blocks_to_fill_gpu(), threads, 0, stream>>>(text, size,
                                                      reinterpret_cast<Total *>(counts));
  return cudaGetLastError();
}
