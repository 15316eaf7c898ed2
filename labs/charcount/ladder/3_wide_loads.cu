// Rung 3: load 16 bytes at a time, with as many threads as the GPU holds.
//
// A wide load must be aligned, so the text is a head of up to 15 bytes, whole vectors, and a tail.
//
// Bottleneck: 256 counters share 32 banks, and different bytes in one bank take turns. The more
// varied the text, the slower it counts.
#include "charcount/ladder/rungs.h"
#include "common/gpu/block_table.cuh"
#include "common/gpu/wide_load.cuh"

namespace cudalabs::charcount {
namespace {

constexpr unsigned threads = 512;

__global__ void count_widely(const uint8_t *text, size_t size, uint64_t *counts) {
  __shared__ BlockTable<byte_values> table;
  table.clear();

  const size_t head = min(size, size_t{elements_to_boundary(text)});
  const size_t vectors = (size - head) / vector_bytes;
  const size_t tail = head + vectors * vector_bytes;
  for (size_t i = grid_thread(); i < vectors; i += grid_size()) {
    for_each_element<uint8_t>(load_once(text + head + i * vector_bytes),
                              [&](uint8_t byte) { table.add(byte); });
  }
  if (grid_thread() < head) table.add(text[grid_thread()]);
  if (tail + grid_thread() < size) table.add(text[tail + grid_thread()]);

  table.merge_into(counts);
}

}  // namespace

cudaError_t wide_loads(const uint8_t *text, size_t size, uint64_t *counts, void * /*workspace*/,
                       size_t /*workspace_bytes*/, cudaStream_t stream) {
  RETURN_IF_FAILED(cudaMemsetAsync(counts, 0, byte_values * sizeof(uint64_t), stream));
  count_widely<<<resident_blocks(threads), threads, 0, stream>>>(text, size, counts);
  return cudaGetLastError();
}

}  // namespace cudalabs::charcount
