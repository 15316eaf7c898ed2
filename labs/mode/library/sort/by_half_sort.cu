// Finds the mode by the half sort (groups.cuh), which orders int32 by their low 16 bits alone, and
// then counts. It takes int64 too, if their offsets from the least value fit in 32 bits.
#include "mode/library/methods.h"
#include "mode/library/sort/groups.cuh"

namespace cudalabs::mode {
namespace {

constexpr unsigned threads = 256;
constexpr unsigned each = 8;  // Loads in flight.
constexpr unsigned tile_values = threads * each;
constexpr uint64_t sign_bit = uint64_t{1} << 63;

// The least and the greatest value. Some bits of each are flipped, so that both start at zero and
// both can be found with atomicMax.
struct MinMax {
  unsigned long long flipped_least, flipped_greatest;

  int64_t least() const { return static_cast<int64_t>(flipped_least ^ ~sign_bit); }
  int64_t greatest() const { return static_cast<int64_t>(flipped_greatest ^ sign_bit); }
};

// Past the end, the last value is loaded again.
__device__ void load_tile(const uint64_t *values, size_t size, size_t start,
                          uint64_t (&mine)[each]) {
#pragma unroll
  for (unsigned i = 0; i < each; ++i)
    mine[i] = __ldg(values + min(start + i * threads + threadIdx.x, size - 1));
}

__global__ void __launch_bounds__(threads)
    find_min_max(const uint64_t *values, size_t size, MinMax *bounds) {
  uint64_t least = 0, greatest = 0;
  for (size_t start = size_t{blockIdx.x} * tile_values; start < size; start += grid_size() * each) {
    uint64_t mine[each];
    load_tile(values, size, start, mine);
    for (const uint64_t value : mine) {
      least = max(least, value ^ ~sign_bit);
      greatest = max(greatest, value ^ sign_bit);
    }
  }
  keep_block_best(&bounds->flipped_least, least);
  __syncthreads();
  keep_block_best(&bounds->flipped_greatest, greatest);
}

__global__ void __launch_bounds__(threads)
    write_offsets(const uint64_t *values, size_t size, uint64_t origin, int32_t *offsets) {
  const size_t start = size_t{blockIdx.x} * tile_values;
  uint64_t mine[each];
  load_tile(values, size, start, mine);
#pragma unroll
  for (unsigned i = 0; i < each; ++i) {
    const size_t place = start + i * threads + threadIdx.x;
    if (place < size) offsets[place] = static_cast<int32_t>(mine[i] - origin);
  }
}

}  // namespace

template <class Value>
size_t half_sort_bytes(size_t size) {
  const size_t of_offsets = array_bytes<int32_t>(size) + ModeCall<int32_t>::bytes(0);
  return (is_int64<Value> ? of_offsets : 0) + Groups::bytes(size);
}

cudaError_t try_half_sort(ModeCall<int32_t> &call, bool &is_done) {
  is_done = can_count_groups();
  if (!is_done) return cudaSuccess;
  call.note(Method::half_sort);
  const Groups groups(call);
  RETURN_IF_FAILED(call.clear_result());
  RETURN_IF_FAILED(form_groups(call, groups));
  return count_groups(call, groups);
}

cudaError_t try_half_sort(ModeCall<int64_t> &call, bool &is_done) {
  if (!can_count_groups()) return cudaSuccess;
  MinMax bounds{};
  auto *on_device = reinterpret_cast<MinMax *>(call.scratch);
  RETURN_IF_FAILED(cudaMemsetAsync(on_device, 0, sizeof bounds, call.stream));
  const unsigned tiles = ceil_div(call.size, tile_values);
  find_min_max<<<std::min(tiles, resident_blocks(threads)), threads, 0, call.stream>>>(
      call.values(), call.size, on_device);
  RETURN_IF_FAILED(fetch(&bounds, on_device, sizeof bounds, call.stream));
  const uint64_t least = bounds.least();
  if (bounds.greatest() - least > UINT32_MAX) return cudaSuccess;

  // The offsets come first in the scratch space. A call on them reports to this call's result.
  auto *offsets = reinterpret_cast<int32_t *>(call.scratch);
  ModeCall inner(Source(offsets, call.size), {}, call.scratch + array_bytes<int32_t>(call.size),
                 call.stream);
  inner.origin = least - INT32_MIN;
  inner.result = call.result;
  write_offsets<<<tiles, threads, 0, call.stream>>>(call.values(), call.size, inner.origin,
                                                    offsets);
  call.note(Method::half_sort);
  return try_half_sort(inner, is_done);
}

template size_t half_sort_bytes<int32_t>(size_t);
template size_t half_sort_bytes<int64_t>(size_t);

}  // namespace cudalabs::mode
