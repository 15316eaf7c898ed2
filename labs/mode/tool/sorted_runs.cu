#include "mode/tool/sorted_runs.h"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_run_length_encode.cuh>

#include "common/gpu/launch.cuh"

namespace cudalabs::mode {
namespace {

// The workspace holds the sorted values, the runs' values and counts, their number, and CUB's own
// space.
size_t array_bytes(size_t size) { return round_up(size * sizeof(int32_t), 256); }
size_t scratch_bytes(size_t size) { return array_bytes(size) * 9 / 8 + (1 << 20); }

}  // namespace

size_t runs_workspace_bytes(size_t size) {
  return 3 * array_bytes(size) + 256 + scratch_bytes(size);
}

cudaError_t sorted_runs(const int32_t *values, size_t size, DeviceRuns &runs, void *workspace,
                        cudaStream_t stream) {
  if (size == 0 || size > INT32_MAX) return cudaErrorInvalidValue;
  const auto array = [&](size_t index) {
    return reinterpret_cast<int32_t *>(static_cast<char *>(workspace) + index * array_bytes(size));
  };
  int32_t *sorted = array(0);
  int *run_count = array(3);
  runs = {array(1), reinterpret_cast<uint32_t *>(array(2)), 0,
          reinterpret_cast<std::byte *>(run_count) + 256};
  const auto items = static_cast<int>(size);

  size_t bytes = scratch_bytes(size);
  RETURN_IF_FAILED(
      cub::DeviceRadixSort::SortKeys(runs.spare, bytes, values, sorted, items, 0, 32, stream));
  RETURN_IF_FAILED(cub::DeviceRunLengthEncode::Encode(runs.spare, bytes, sorted, runs.values,
                                                      runs.counts, run_count, items, stream));
  RETURN_IF_FAILED(
      cudaMemcpyAsync(&runs.size, run_count, sizeof(int), cudaMemcpyDeviceToHost, stream));
  return cudaStreamSynchronize(stream);
}

}  // namespace cudalabs::mode
