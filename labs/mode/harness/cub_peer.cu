#include "mode/harness/cub_peer.h"

#include <cub/device/device_reduce.cuh>

#include "common/gpu/launch.cuh"

namespace cudalabs::mode {
namespace {

// CUB 2.8 changed how ArgMax gives its result.
#if CUB_VERSION >= 200800
using Largest = cub::KeyValuePair<int64_t, uint32_t>;
cudaError_t arg_max(void *scratch, size_t bytes, const DeviceRuns &runs, Largest *largest,
                    cudaStream_t stream) {
  return cub::DeviceReduce::ArgMax(scratch, bytes, runs.counts, &largest->value, &largest->key,
                                   runs.size, stream);
}
#else
using Largest = cub::KeyValuePair<int, uint32_t>;
cudaError_t arg_max(void *scratch, size_t bytes, const DeviceRuns &runs, Largest *largest,
                    cudaStream_t stream) {
  return cub::DeviceReduce::ArgMax(scratch, bytes, runs.counts, largest, runs.size, stream);
}
#endif

__global__ void look_up(const int32_t *values, const Largest *largest, Mode *mode) {
  mode->value = values[largest->key];
  mode->count = largest->value;
}

}  // namespace

cudaError_t cub_mode(const int32_t *values, size_t size, Mode *mode, void *workspace,
                     size_t /*workspace_bytes*/, cudaStream_t stream) {
  DeviceRuns runs{};
  RETURN_IF_FAILED(sorted_runs(values, size, runs, workspace, stream));
  auto *largest = reinterpret_cast<Largest *>(runs.spare);
  RETURN_IF_FAILED(arg_max(largest + 1, size * sizeof(int32_t) + (1 << 19), runs, largest, stream));
  look_up<<<1, 1, 0, stream>>>(runs.values, largest, mode);
  return cudaGetLastError();
}

}  // namespace cudalabs::mode
