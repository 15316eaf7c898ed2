// Counting rows with 16-byte loads, which rung 3 introduces and rung 4 keeps.
#pragma once

#include "common/gpu/block_table.cuh"
#include "common/gpu/wide_load.cuh"
#include "histogram/ladder/rungs.h"

namespace cudalabs::histogram {

// A wide load must be aligned, so a row is a head of up to 3 IDs, whole vectors, and a tail.
template <class Table>
__device__ void count_rows_widely(const uint32_t *input, size_t height, size_t width, size_t pitch,
                                  Table &table) {
  for (size_t y = blockIdx.x; y < height; y += gridDim.x) {
    const uint32_t *row = input + y * pitch;
    const size_t head = min(width, size_t{elements_to_boundary(row)});
    const size_t vectors = (width - head) / 4;
    const size_t tail = head + 4 * vectors;

    for (size_t i = threadIdx.x; i < vectors; i += blockDim.x) {
      const uint4 ids = load_once(row + head + 4 * i);
      table.add(ids.x);
      table.add(ids.y);
      table.add(ids.z);
      table.add(ids.w);
    }
    if (threadIdx.x < head) table.add(row[threadIdx.x]);
    if (tail + threadIdx.x < width) table.add(row[tail + threadIdx.x]);
  }
}

}  // namespace cudalabs::histogram
