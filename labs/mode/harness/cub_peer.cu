#include "mode/harness/cub_peer.h"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>

#include "common/gpu/launch.cuh"

namespace cudalabs::mode {
namespace {

// CUB 2.8 changed how ArgMax gives its result.
#if CUB_VERSION >= 200800
using Largest = cub::KeyValuePair<int64_t, uint32_t>;
cudaError_t arg_max(void *scratch, size_t bytes, const uint32_t *counts, int runs, Largest *largest,
                    cudaStream_t stream) {
  return cub::DeviceReduce::ArgMax(scratch, bytes, counts, &largest->value, &largest->key, runs,
                                   stream);
}
#else
using Largest = cub::KeyValuePair<int, uint32_t>;
cudaError_t arg_max(void *scratch, size_t bytes, const uint32_t *counts, int runs, Largest *largest,
                    cudaStream_t stream) {
  return cub::DeviceReduce::ArgMax(scratch, bytes, counts, largest, runs, stream);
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
  if (size > INT32_MAX) return cudaErrorInvalidValue;
  const auto array = [&](size_t index) {
    return static_cast<char *>(workspace) + index * array_bytes<Value>(size);
  };
  auto *sorted = reinterpret_cast<Value *>(array(0)),
       *distinct = reinterpret_cast<Value *>(array(1));
  auto *counts = reinterpret_cast<uint32_t *>(array(2));
  auto *run_count = reinterpret_cast<int *>(array(3));
  auto *largest = reinterpret_cast<Largest *>(array(3) + 128);
  void *spare = array(3) + 256;
  size_t bytes = sort_spare_bytes<Value>(size);
  int runs = 0;

  RETURN_IF_FAILED(sort_values(values, size, sorted, spare, 8 * sizeof(Value), stream));
  RETURN_IF_FAILED(cub::DeviceRunLengthEncode::Encode(spare, bytes, sorted, distinct, counts,
                                                      run_count, static_cast<int>(size), stream));
  RETURN_IF_FAILED(fetch(&runs, run_count, sizeof runs, stream));
  RETURN_IF_FAILED(arg_max(spare, bytes, counts, runs, largest, stream));
  look_up<<<1, 1, 0, stream>>>(distinct, largest, mode);
  return cudaGetLastError();
}

template cudaError_t cub_mode(const int32_t *, size_t, ModeOf<int32_t> *, void *, size_t,
                              cudaStream_t);
template cudaError_t cub_mode(const int64_t *, size_t, ModeOf<int64_t> *, void *, size_t,
                              cudaStream_t);

}  // namespace cudalabs::mode
