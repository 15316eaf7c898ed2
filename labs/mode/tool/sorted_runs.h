// Every distinct value and its count, by CUB's sort and run lengths. For 1 to 2^31 - 1 values.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace cudalabs::mode {

// In ascending order of value. All of it lies in the workspace.
template <class Value>
struct DeviceRuns {
  Value *values;
  uint32_t *counts;
  int size;
  std::byte *spare;  // The rest of the workspace: 1 MiB more than the values take.
};

template <class Value>
size_t runs_workspace_bytes(size_t size);

// It synchronizes `stream`.
template <class Value>
cudaError_t sorted_runs(const Value *values, size_t size, DeviceRuns<Value> &runs, void *workspace,
                        cudaStream_t stream);

}  // namespace cudalabs::mode
