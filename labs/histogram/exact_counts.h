// A histogram on the GPU that counts past 255.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace cudalabs::histogram {

// Adds `size` valid IDs to 1024 counts. `tile_queue` is zero before the call and after it.
cudaError_t add_exact_counts(const uint32_t *ids, size_t size, uint64_t *counts,
                             uint32_t *tile_queue, cudaStream_t stream);

}  // namespace cudalabs::histogram
