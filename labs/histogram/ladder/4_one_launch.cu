// Rung 4: the last block to finish clamps the totals, and zeroes them for the next call.
//
// Blocks cannot wait for each other, but each can add 1 to a counter as it ends. The one that finds
// all the others counted knows that they have merged. Three launches become one.
//
// Bottleneck: every block has the same share of the rows, but some SMs get data from memory faster
// than others. They end early, and stand idle.
#include "opt_2dhisto.h"
#include "ref_2dhisto.h"

namespace {

constexpr unsigned bin_count = HISTO_HEIGHT * HISTO_WIDTH;
constexpr unsigned threads = 1024;
static_assert(bin_count <= 8192, "a block's table must fit in shared memory");

using Total = unsigned long long;  // The 64-bit type that atomicAdd takes.

// All zero between calls.
struct Workspace {
  Total totals[bin_count];
  unsigned finished_blocks;
};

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

__device__ bool is_last_block(unsigned *finished_blocks) {
  __syncthreads();  // The whole block has merged.
  bool is_last = false;
  if (threadIdx.x == 0) {
    __threadfence();  // Whoever sees our addition below also sees our counts.
    const unsigned last = gridDim.x - 1;
    // atomicInc returns the old value and adds 1, but from `last` it wraps to 0.
    is_last = atomicInc(finished_blocks, last) == last;
    __threadfence();  // And we see the counts of the blocks before us.
  }
  return __syncthreads_or(is_last);  // A barrier that says whether any thread passed true.
}

__global__ void __launch_bounds__(threads)
    count_and_clamp(const uint32_t *input, size_t height, size_t width, size_t pitch,
                    Workspace *workspace, uint8_t *bins) {
  __shared__ uint32_t table[bin_count];  // Wide enough while a block sees fewer than 2^32 IDs.
  for (unsigned bin = threadIdx.x; bin < bin_count; bin += threads) table[bin] = 0;
  __syncthreads();  // No thread may count before every bin is clear.

  for (size_t y = blockIdx.x; y < height; y += gridDim.x)
    count_row(input + y * pitch, width, table);

  __syncthreads();  // No thread may merge before every ID is counted.
  for (unsigned bin = threadIdx.x; bin < bin_count; bin += threads) {
    if (table[bin] != 0) atomicAdd(&workspace->totals[bin], table[bin]);
  }

  if (!is_last_block(&workspace->finished_blocks)) return;
  for (unsigned bin = threadIdx.x; bin < bin_count; bin += threads) {
    bins[bin] = min(workspace->totals[bin], Total{UINT8_MAX});
    workspace->totals[bin] = 0;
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

size_t opt_2dhisto_workspace_bytes() { return sizeof(Workspace); }

cudaError_t opt_2dhisto_prepare(void *workspace, size_t workspace_bytes, cudaStream_t stream) {
  return cudaMemsetAsync(workspace, 0, workspace_bytes, stream);
}

cudaError_t opt_2dhisto(const uint32_t *input, size_t height, size_t width, size_t pitch,
                        uint8_t *bins, void *workspace, size_t /*workspace_bytes*/,
                        cudaStream_t stream) {
  count_and_clamp<<<blocks_to_fill_gpu(), threads, 0, stream>>>(
      input, height, width, pitch, static_cast<Workspace *>(workspace), bins);
  return cudaGetLastError();
}
