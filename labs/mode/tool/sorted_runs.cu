#include "mode/tool/sorted_runs.h"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_run_length_encode.cuh>

#include "mode/library/mode_call.cuh"

namespace cudalabs::mode {
namespace {

// The workspace holds the sorted values, the runs' values and counts, their number, and CUB's own
// space.
template <class Value>
size_t scratch_bytes(size_t size) {
  return array_bytes<Value>(size) * 9 / 8 + (1 << 20);
}

}  // namespace

template <class Value>
size_t runs_workspace_bytes(size_t size) {
  return 3 * array_bytes<Value>(size) + 256 + scratch_bytes<Value>(size);
}

template <class Value>
cudaError_t sorted_runs(const Value *values, size_t size, DeviceRuns<Value> &runs, void *workspace,
                        cudaStream_t stream) {
  if (size == 0 || size > INT32_MAX) return cudaErrorInvalidValue;
  const auto array = [&](size_t index) {
    return reinterpret_cast<Value *>(static_cast<char *>(workspace) +
                                     index * array_bytes<Value>(size));
  };
  Value *sorted = array(0);
  auto *run_count = reinterpret_cast<int *>(array(3));
  runs = {array(1), reinterpret_cast<uint32_t *>(array(2)), 0,
          reinterpret_cast<std::byte *>(run_count) + 256};
  const auto items = static_cast<int>(size);

  size_t bytes = scratch_bytes<Value>(size);
  RETURN_IF_FAILED(cub::DeviceRadixSort::SortKeys(runs.spare, bytes, values, sorted, items, 0,
                                                  8 * sizeof(Value), stream));
  RETURN_IF_FAILED(cub::DeviceRunLengthEncode::Encode(runs.spare, bytes, sorted, runs.values,
                                                      runs.counts, run_count, items, stream));
  RETURN_IF_FAILED(
      cudaMemcpyAsync(&runs.size, run_count, sizeof(int), cudaMemcpyDeviceToHost, stream));
  return cudaStreamSynchronize(stream);
}

template size_t runs_workspace_bytes<int32_t>(size_t);
template size_t runs_workspace_bytes<int64_t>(size_t);
template cudaError_t sorted_runs(const int32_t *, size_t, DeviceRuns<int32_t> &, void *,
                                 cudaStream_t);
template cudaError_t sorted_runs(const int64_t *, size_t, DeviceRuns<int64_t> &, void *,
                                 cudaStream_t);

}  // namespace cudalabs::mode
