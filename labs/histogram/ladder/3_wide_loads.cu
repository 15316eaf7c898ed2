// Rung 3: load four IDs with each instruction.
//
// A load takes about half a microsecond, whatever its size. So the speed depends on how many bytes
// are on their way at once. The same threads now ask for four times as many, which is enough to
// reach the speed of memory.
//
// Bottleneck: the counting is now so short that the launches before and after it show.
#include "opt_2dhisto.h"
#include "ref_2dhisto.h"

namespace {

constexpr unsigned bin_count = HISTO_HEIGHT * HISTO_WIDTH;
constexpr unsigned threads = 1024;
static_assert(bin_count <= 8192, "a block's table must fit in shared memory");

using Total = unsigned long long;  // The 64-bit type that atomicAdd takes.

// A 16-byte load must start at a multiple of 16. So a row is a head of up to 3 IDs, then whole
// vectors of 4, then a tail of up to 3.
__device__ void count_row(const uint32_t *row, size_t width, uint32_t *table) {
  const size_t head = min(width, (16 - reinterpret_cast<uintptr_t>(row) % 16) % 16 / 4);
  const size_t vectors = (width - head) / 4;
  const size_t tail = head + 4 * vectors;

  for (size_t i = threadIdx.x; i < vectors; i += threads) {
    // __ldcs is a plain load, with a hint to the caches that the data is needed only once.
    const uint4 ids = __ldcs(reinterpret_cast<const uint4 *>(row + head) + i);
    atomicAdd(&table[ids.x], 1);
    atomicAdd(&table[ids.y], 1);
    atomicAdd(&table[ids.z], 1);
    atomicAdd(&table[ids.w], 1);
  }
  if (threadIdx.x < head) atomicAdd(&table[row[threadIdx.x]], 1);
  if (tail + threadIdx.x < width) atomicAdd(&table[row[tail + threadIdx.x]], 1);
}

__global__ void __launch_bounds__(threads)
    count(const uint32_t *input, size_t height, size_t width, size_t pitch, Total *totals) {
  __shared__ uint32_t table[bin_count];  // Wide enough while a block sees fewer than 2^32 IDs.
  for (unsigned bin = threadIdx.x; bin < bin_count; bin += threads) table[bin] = 0;
  __syncthreads();  // No thread may count before every bin is clear.

  for (size_t y = blockIdx.x; y < height; y += gridDim.x)
    count_row(input + y * pitch, width, table);

  __syncthreads();  // No thread may merge before every ID is counted.
  for (unsigned bin = threadIdx.x; bin < bin_count; bin += threads) {
    if (table[bin] != 0) atomicAdd(&totals[bin], table[bin]);
  }
}

__global__ void clamp(const Total *totals, uint8_t *bins) {
  const unsigned bin = blockIdx.x * threads + threadIdx.x;
  if (bin < bin_count) bins[bin] = min(totals[bin], Total{UINT8_MAX});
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

size_t opt_2dhisto_workspace_bytes() { return bin_count * sizeof(Total); }

cudaError_t opt_2dhisto_prepare(void *, size_t, cudaStream_t) { return cudaSuccess; }

cudaError_t opt_2dhisto(const uint32_t *input, size_t height, size_t width, size_t pitch,
                        uint8_t *bins, void *workspace, size_t workspace_bytes,
                        cudaStream_t stream) {
  auto *totals = static_cast<Total *>(workspace);
  cudaMemsetAsync(totals, 0, workspace_bytes, stream);
  count<<<blocks_to_fill_gpu(), threads, 0, stream>>>(input, height, width, pitch, totals);
  clamp<<<(bin_count + threads - 1) / threads, threads, 0, stream>>>(totals, bins);
  return cudaGetLastError();
}
