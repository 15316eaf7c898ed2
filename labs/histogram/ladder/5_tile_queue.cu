// Rung 5: blocks take their work from a queue, so that the fast ones do more and all end together.
//
// The work is cut into tiles, here of two rows each. The queue is just a counter: one thread adds 1
// to it, and the old value is a ticket that says what tile its block counts next. The other threads
// learn the ticket after a barrier. All start their loads before that barrier, so that the data
// arrives while they wait. One block for each SM is then enough to keep memory busy.
//
// Bottlenecks: shared memory has 32 banks, and IDs that fall in the same bank take turns. And the
// last block waits for global memory three times in a row: to merge, to count itself as finished,
// and to read the totals. opt_2dhisto.cu deals with both.
#include "opt_2dhisto.h"
#include "ref_2dhisto.h"

namespace {

constexpr unsigned bin_count = HISTO_HEIGHT * HISTO_WIDTH;
constexpr unsigned threads = 1024;
constexpr unsigned tile_rows = 2;
static_assert(bin_count <= 8192, "a block's table must fit in shared memory");

using Total = unsigned long long;  // The 64-bit type that atomicAdd takes.

// All zero between calls.
struct Workspace {
  Total totals[bin_count];
  unsigned finished_blocks;
  unsigned tickets;  // Enough for fewer than 2^32 tiles.
};

// A 16-byte load must start at a multiple of 16. So a row is a head of up to 3 IDs, then whole
// vectors of 4, then a tail of up to 3.
struct Row {
  const uint32_t *ids;
  size_t width, head, vectors;
  uint4 first;  // This thread's first vector.
};

__device__ uint4 load_vector(const Row &row, size_t i) {
  return __ldcs(reinterpret_cast<const uint4 *>(row.ids + row.head) + i);
}

// A thread does not wait for a load until it uses the result.
__device__ Row start_loading(const uint32_t *ids, size_t width) {
  const size_t head = min(width, (16 - reinterpret_cast<uintptr_t>(ids) % 16) % 16 / 4);
  Row row{ids, width, head, (width - head) / 4, {}};
  if (threadIdx.x < row.vectors) row.first = load_vector(row, threadIdx.x);
  return row;
}

__device__ void count_vector(uint4 ids, uint32_t *table) {
  atomicAdd(&table[ids.x], 1);
  atomicAdd(&table[ids.y], 1);
  atomicAdd(&table[ids.z], 1);
  atomicAdd(&table[ids.w], 1);
}

__device__ void count_row(const Row &row, uint32_t *table) {
  if (threadIdx.x < row.vectors) count_vector(row.first, table);
  for (size_t i = threadIdx.x + threads; i < row.vectors; i += threads)
    count_vector(load_vector(row, i), table);
  const size_t tail = row.head + 4 * row.vectors;
  if (threadIdx.x < row.head) atomicAdd(&table[row.ids[threadIdx.x]], 1);
  if (tail + threadIdx.x < row.width) atomicAdd(&table[row.ids[tail + threadIdx.x]], 1);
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

  // Two slots in turn, so that thread 0 never overwrites one that a slower thread has yet to read.
  __shared__ size_t next_tile[2];
  // A block's first two tiles are blockIdx.x and blockIdx.x + gridDim.x. After those, ticket t
  // means tile t + 2 * gridDim.x. This first value wraps below zero, so as to mean the second.
  unsigned ticket = blockIdx.x - gridDim.x;
  for (size_t tile = blockIdx.x, turn = 0; tile * tile_rows < height; turn ^= 1) {
    Row rows[tile_rows];
#pragma unroll
    for (unsigned i = 0; i < tile_rows; ++i) {
      const size_t y = tile * tile_rows + i;
      rows[i] = start_loading(input + y * pitch, y < height ? width : 0);
    }
    if (threadIdx.x == 0) {
      next_tile[turn] = ticket + 2 * gridDim.x;
      // This ticket is not used until the next turn, so nobody waits for it. With atomicAdd in
      // place of atomicInc, the compiler would wait for the result on this line.
      ticket = atomicInc(&workspace->tickets, UINT32_MAX);
    }
    __syncthreads();  // The loads are on their way meanwhile.
    tile = next_tile[turn];
#pragma unroll
    for (const Row &row : rows) count_row(row, table);
  }

  __syncthreads();  // No thread may merge before every ID is counted.
  for (unsigned bin = threadIdx.x; bin < bin_count; bin += threads) {
    if (table[bin] != 0) atomicAdd(&workspace->totals[bin], table[bin]);
  }

  if (!is_last_block(&workspace->finished_blocks)) return;
  for (unsigned bin = threadIdx.x; bin < bin_count; bin += threads) {
    bins[bin] = min(workspace->totals[bin], Total{UINT8_MAX});
    workspace->totals[bin] = 0;
  }
  if (threadIdx.x == 0) workspace->tickets = 0;
}

unsigned sm_count() {
  int device = 0, sms = 1;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device);
  return sms;
}

}  // namespace

size_t opt_2dhisto_workspace_bytes() { return sizeof(Workspace); }

cudaError_t opt_2dhisto_prepare(void *workspace, size_t workspace_bytes, cudaStream_t stream) {
  return cudaMemsetAsync(workspace, 0, workspace_bytes, stream);
}

cudaError_t opt_2dhisto(const uint32_t *input, size_t height, size_t width, size_t pitch,
                        uint8_t *bins, void *workspace, size_t /*workspace_bytes*/,
                        cudaStream_t stream) {
  count_and_clamp<<<sm_count(), threads, 0, stream>>>(input, height, width, pitch,
                                                      static_cast<Workspace *>(workspace), bins);
  return cudaGetLastError();
}
