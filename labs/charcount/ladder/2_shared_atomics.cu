// Rung 2, the classic kernel: a table in shared memory for each block, and a grid-stride loop of
// two blocks to a multiprocessor.
//
// Bottleneck: a thread asks for one byte and waits. Far too few are in flight to keep memory busy.
#include "charcount/ladder/rungs.h"
#include "common/gpu/block_table.cuh"

namespace cudalabs::charcount {
namespace {

constexpr unsigned threads = 256;

__global__ void count_in_shared_memory(const uint8_t *text, size_t size, uint64_t *counts) {
  __shared__ BlockTable<byte_values> table;
  table.clear();
  for (size_t i = grid_thread(); i < size; i += grid_size()) table.add(text[i]);
  table.merge_into(counts);
}

}  // namespace

cudaError_t shared_atomics(const uint8_t *text, size_t size, uint64_t *counts, void * /*workspace*/,
                           size_t /*workspace_bytes*/, cudaStream_t stream) {
  RETURN_IF_FAILED(cudaMemsetAsync(counts, 0, byte_values * sizeof(uint64_t), stream));
  count_in_shared_memory<<<2 * multiprocessor_count(), threads, 0, stream>>>(text, size, counts);
  return cudaGetLastError();
}

}  // namespace cudalabs::charcount
