// The vendor's way, preallocated: CUB's sort, run lengths and arg-max. For fewer than 2^31 values.
#pragma once

#include "mode/opt_mode.h"

namespace cudalabs::mode {

size_t cub_workspace_bytes(size_t size);
decltype(opt_mode) cub_mode;

// Each distinct value in ascending order, and its count. These lie in the workspace.
struct DeviceRuns {
  int32_t *values;
  uint32_t *counts;
  int size;
};

// The first two steps alone. It synchronizes `stream`.
cudaError_t cub_runs(const int32_t *values, size_t size, DeviceRuns &runs, void *workspace,
                     cudaStream_t stream);

}  // namespace cudalabs::mode
