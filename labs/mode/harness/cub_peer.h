// The vendor's way, preallocated: CUB's sort, run lengths and arg-max. For fewer than 2^31 values.
#pragma once

#include "mode/library/methods.h"

namespace cudalabs::mode {

// The workspace holds the sorted values, the runs' values, their counts, the number of runs, and
// CUB's own space.
template <class Value>
size_t cub_workspace_bytes(size_t size) {
  return 3 * array_bytes<Value>(size) + 256 + sort_spare_bytes<Value>(size);
}

template <class Value>
cudaError_t cub_mode(const Value *values, size_t size, ModeOf<Value> *mode, void *workspace,
                     size_t workspace_bytes, cudaStream_t stream);

}  // namespace cudalabs::mode
