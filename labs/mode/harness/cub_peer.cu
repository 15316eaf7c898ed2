#include "mode/harness/cub_peer.h"

#include <cub/device/device_reduce.cuh>

#include "common/gpu/launch.cuh"

namespace cudalabs::mode {
namespace {

// CUB 2.8 changed how ArgMax gives its result.
#if CUB_VERSION >= 200800
using Largest = cub::KeyValuePair<int64_t, uint32_t>;
cudaError_t arg_max(void *scratch, size_t bytes, const auto &runs, Largest *largest,
                    cudaStream_t stream) {
  return cub::DeviceReduce::ArgMax(scratch, bytes, runs.counts, &largest->value, &largest->key,
                                   runs.size, stream);
}
#else
using Largest = cub::KeyValuePair<int, uint32_t>;
cudaError_t arg_max(void *scratch, size_t bytes, const auto &runs, Largest *largest,
                    cudaStream_t stream) {
  return cub::DeviceReduce::ArgMax(scratch, bytes, runs.counts, largest, runs.size, stream);
}
#endif

template <class Value>
__global__ void look_up(const Value *values, const Largest *largest, ModeOf<Value> *mode) {
  mode->value = values[largest->key];
  mode->count = largest->value;
}

}  // namespace

template <class Value>
cudaError_t cub_mode(const Value *values, size_t size, ModeOf<Value> *mode, void *workspace,
                     size_t /*workspace_bytes*/, cudaStream_t stream) {
  DeviceRuns<Value> runs{};
  RETURN_IF_FAILED(sorted_runs(values, size, runs, workspace, stream));
  auto *largest = reinterpret_cast<Largest *>(runs.spare);
  RETURN_IF_FAILED(arg_max(largest + 1, size * sizeof(int32_t) + (1 << 19), runs, largest, stream));
  look_up<<<1, 1, 0, stream>>>(runs.values, largest, mode);
  return cudaGetLastError();
}

template cudaError_t cub_mode(const int32_t *, size_t, ModeOf<int32_t> *, void *, size_t,
                              cudaStream_t);
template cudaError_t cub_mode(const int64_t *, size_t, ModeOf<int64_t> *, void *, size_t,
                              cudaStream_t);

}  // namespace cudalabs::mode
