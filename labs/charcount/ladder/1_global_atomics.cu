// Rung 1: every thread adds its bytes straight into the counts in global memory.
//
// Bottleneck: atomics on one address take turns, and a fifth of English is one byte, the space.
#include "charcount/ladder/rungs.h"
#include "common/gpu/launch.cuh"

namespace cudalabs::charcount {
namespace {

constexpr unsigned threads = 256;

__global__ void count_in_global_memory(const uint8_t *text, size_t size, uint64_t *counts) {
  for (size_t i = grid_thread(); i < size; i += grid_size()) atomic_add(&counts[text[i]], 1);
}

}  // namespace

cudaError_t global_atomics(const uint8_t *text, size_t size, uint64_t *counts, void * /*workspace*/,
                           size_t /*workspace_bytes*/, cudaStream_t stream) {
  RETURN_IF_FAILED(cudaMemsetAsync(counts, 0, byte_values * sizeof(uint64_t), stream));
  count_in_global_memory<<<resident_blocks(threads), threads, 0, stream>>>(text, size, counts);
  return cudaGetLastError();
}

}  // namespace cudalabs::charcount
