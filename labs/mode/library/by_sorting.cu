#include "mode/library/by_sorting.cuh"

#include <cub/device/device_radix_sort.cuh>

#include "mode/library/by_runs.cuh"
#include "mode/library/groups.cuh"

namespace cudalabs::mode {
namespace {

// The scratch space holds the sorted values, and then CUB's own space, which is a second array and
// less than an eighth of one more.
template <class Value>
size_t spare_bytes(size_t size) {
  return array_bytes<Value>(size) * 9 / 8 + (1 << 20);
}

}  // namespace

template <class Value>
size_t sorting_bytes(size_t size) {
  const size_t of_offsets = is_int64<Value> ? array_bytes<int32_t>(size) : 0;
  return std::max(array_bytes<Value>(size) + spare_bytes<Value>(size),
                  of_offsets + Groups::bytes(size));
}

template <class Value>
cudaError_t by_full_sort(ModeCall<Value> &call) {
  call.note(Method::full_sort);
  // CUB sorts signed keys an eighth faster than unsigned ones.
  const auto *values = call.signed_values();
  auto *sorted = reinterpret_cast<Value *>(call.scratch);
  const auto size = static_cast<uint32_t>(call.size);
  size_t bytes = spare_bytes<Value>(size);
  RETURN_IF_FAILED(cudaGetLastError());  // CUB would swallow it, and report another.
  RETURN_IF_FAILED(cub::DeviceRadixSort::SortKeys(call.scratch + array_bytes<Value>(size), bytes,
                                                  values, sorted, size, 0, 8 * sizeof(Value),
                                                  call.stream));
  return find_longest_run(call, sorted, /*descending=*/false);
}

cudaError_t sort_low_bits(const ModeCall<int64_t> &call, int bits) {
  cub::DoubleBuffer<int64_t> arrays(const_cast<int64_t *>(call.signed_values()),
                                    reinterpret_cast<int64_t *>(call.scratch));
  const size_t array = array_bytes<int64_t>(call.size);
  size_t bytes = spare_bytes<int64_t>(call.size) - array;
  RETURN_IF_FAILED(cudaGetLastError());
  RETURN_IF_FAILED(cub::DeviceRadixSort::SortKeys(
      call.scratch + array, bytes, arrays, static_cast<uint32_t>(call.size), 0, bits, call.stream));
  return find_longest_run(call, arrays.Current(), /*descending=*/false);
}

cudaError_t by_half_sort(ModeCall<int32_t> &call) {
  if (!can_count_groups()) return by_full_sort(call);
  call.note(Method::half_sort);
  const Groups groups(call);
  RETURN_IF_FAILED(call.clear_result());
  RETURN_IF_FAILED(form_groups(call, groups));
  return count_groups(call, groups);
}

template size_t sorting_bytes<int32_t>(size_t);
template size_t sorting_bytes<int64_t>(size_t);
template cudaError_t by_full_sort(ModeCall<int32_t> &);
template cudaError_t by_full_sort(ModeCall<int64_t> &);

}  // namespace cudalabs::mode
