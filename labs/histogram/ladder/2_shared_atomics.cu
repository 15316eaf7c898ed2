// Rung 2: each block counts into a table of its own in shared memory, and merges it once. This is
// called privatization.
//
// Shared memory is on the SM, so its atomics are quick and only one block's threads contend. Global
// atomics drop from one for each ID to one for each bin and block.
//
// Bottleneck: a thread asks for 4 bytes and waits. Too few are on their way to keep memory busy.
#include "opt_2dhisto.h"
#include "ref_2dhisto.h"

namespace {

constexpr unsigned bin_count = HISTO_HEIGHT * HISTO_WIDTH;
constexpr unsigned threads = 512;
static_assert(bin_count <= 8192, "a block's table must fit in shared memory");

using Total = unsigned long long;  // The 64-bit type that atomicAdd takes.

__global__ void count(const uint32_t *input, size_t height, size_t width, size_t pitch,
                      Total *totals) {
  __shared__ uint32_t table[bin_count];  // Wide enough while a block sees fewer than 2^32 IDs.
  for (unsigned bin = threadIdx.x; bin < bin_count; bin += threads) table[bin] = 0;
  __syncthreads();  // No thread may count before every bin is clear.

  for (size_t y = blockIdx.x; y < height; y += gridDim.x) {
    const uint32_t *row = input + y * pitch;
    for (size_t x = threadIdx.x; x < width; x += threads) atomicAdd(&table[row[x]], 1);
  }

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
