#include "mode/library/by_sorting.cuh"

#include <cub/device/device_radix_sort.cuh>

#include "mode/library/by_runs.cuh"
#include "mode/library/groups.cuh"

namespace cudalabs::mode {
namespace {

// The scratch space holds the sorted values, and then CUB's own space, which is a second array and
// less than an eighth of one more.
size_t array_bytes(size_t size) { return round_up(size * sizeof(uint32_t), ModeCall::alignment); }
size_t spare_bytes(size_t size) { return array_bytes(size) * 9 / 8 + (1 << 20); }

}  // namespace

size_t sorting_bytes(size_t size) {
  return std::max(array_bytes(size) + spare_bytes(size), Groups::bytes(size));
}

cudaError_t by_full_sort(ModeCall &call) {
  call.note(Method::full_sort);
  // CUB sorts signed keys an eighth faster than unsigned ones.
  const auto *values = call.signed_values();
  auto *sorted = reinterpret_cast<int32_t *>(call.scratch);
  const auto size = static_cast<uint32_t>(call.size);
  size_t bytes = spare_bytes(size);
  RETURN_IF_FAILED(cudaGetLastError());  // CUB would swallow it, and report another.
  RETURN_IF_FAILED(cub::DeviceRadixSort::SortKeys(call.scratch + array_bytes(size), bytes, values,
                                                  sorted, size, 0, 32, call.stream));
  return find_longest_run(call, sorted, /*descending=*/false);
}

cudaError_t by_half_sort(ModeCall &call) {
  if (!can_count_groups()) return by_full_sort(call);
  call.note(Method::half_sort);
  const Groups groups(call);
  RETURN_IF_FAILED(call.clear_result());
  RETURN_IF_FAILED(form_groups(call, groups));
  return count_groups(call, groups);
}

}  // namespace cudalabs::mode
