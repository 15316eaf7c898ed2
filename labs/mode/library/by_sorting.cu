#include "mode/library/by_sorting.cuh"

#include <cub/device/device_radix_sort.cuh>

#include "mode/library/groups.cuh"

namespace cudalabs::mode {
namespace {

constexpr unsigned threads = 256;
constexpr unsigned each = 8;
constexpr unsigned batch_values = each * warp_size;

// The scratch space holds the sorted values, and then CUB's own space, which is a second array and
// less than an eighth of one more.
size_t array_bytes(size_t size) { return round_up(size * sizeof(uint32_t), ModeCall::alignment); }
size_t spare_bytes(size_t size) { return array_bytes(size) * 9 / 8 + (1 << 20); }

// Where the run starts that holds `position`. A whole warp calls this: each lane looks back twice
// as far as the one before it, so that the binary search has little left to do.
__device__ uint32_t start_of_run(const int32_t *sorted, uint32_t position) {
  const int32_t value = sorted[position];
  const uint32_t reach = 1U << threadIdx.x % warp_size;
  const unsigned beyond =
      __ballot_sync(all_lanes, reach <= position && sorted[position - reach] != value);
  uint32_t low = beyond == 0 ? 0 : position - (beyond & -beyond);
  for (uint32_t high = position; low < high;) {
    const uint32_t middle = low + (high - low) / 2;
    if (sorted[middle] < value) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// Each thread takes 8 values in a row. The run that it starts in began after the last end of a run
// that a lower lane saw, or else where the warp's previous batch left off.
__global__ void find_longest_run(const int32_t *sorted, uint32_t size, size_t warp_values,
                                 Score *best) {
  const size_t begin = grid_thread() / warp_size * warp_values;
  if (begin >= size) return;
  const unsigned lane = threadIdx.x % warp_size;

  uint32_t carried_start = start_of_run(sorted, begin);
  Score score = 0;
  for (size_t batch = begin; batch < min(begin + warp_values, size_t{size});
       batch += batch_values) {
    const size_t first = batch + lane * each;
    int32_t values[each + 1];
    unsigned ends = 0;  // A bit for each value that ends a run.
    if (first + each < size) {
      const auto *vectors = reinterpret_cast<const uint4 *>(sorted + first);
      const uint4 both[] = {__ldg(vectors), __ldg(vectors + 1)};
      memcpy(values, both, sizeof both);
      values[each] = __ldg(sorted + first + each);
    } else {
#pragma unroll
      for (unsigned i = 0; i <= each; ++i) values[i] = sorted[min(first + i, size_t{size} - 1)];
      if (first < size) ends = 1 << (size - 1 - first);
    }
#pragma unroll
    for (unsigned i = 0; i < each; ++i) ends |= values[i] != values[i + 1] ? 1 << i : 0;

    const uint32_t after_my_last = first + warp_size - __clz(static_cast<int>(ends));
    const auto start_after = [&](unsigned lanes) {
      const uint32_t start =
          __shfl_sync(all_lanes, after_my_last, 31 - __clz(static_cast<int>(lanes | 1)));
      return lanes == 0 ? carried_start : start;
    };
    const unsigned enders = __ballot_sync(all_lanes, ends != 0);
    if (enders == 0) continue;
    uint32_t start = start_after(enders & ((1U << lane) - 1));
    carried_start = start_after(enders);
#pragma unroll
    for (unsigned i = 0; i < each; ++i) {
      if ((ends >> i & 1) == 0) continue;
      const uint32_t after = first + i + 1;
      score = max(score, score_of(values[i], after - start));
      start = after;
    }
  }
  keep_best(best, score);
}

}  // namespace

size_t sorting_bytes(size_t size) {
  return std::max(array_bytes(size) + spare_bytes(size), Groups::bytes(size));
}

cudaError_t by_full_sort(const ModeCall &call) {
  // CUB sorts signed keys an eighth faster than unsigned ones.
  const auto *values = reinterpret_cast<const int32_t *>(call.values);
  auto *sorted = reinterpret_cast<int32_t *>(call.scratch);
  const auto size = static_cast<uint32_t>(call.size);
  size_t bytes = spare_bytes(size);
  RETURN_IF_FAILED(call.clear_result());
  RETURN_IF_FAILED(cudaGetLastError());  // CUB would swallow it, and report another.
  RETURN_IF_FAILED(cub::DeviceRadixSort::SortKeys(call.scratch + array_bytes(size), bytes, values,
                                                  sorted, size, 0, 32, call.stream));
  // A warp's batches follow one another, so a small input is spread over the whole GPU.
  const size_t warps = resident_blocks(threads) * (threads / warp_size);
  const size_t warp_values =
      std::min<size_t>(round_up(ceil_div(call.size, warps), batch_values), 8192);
  const unsigned blocks = ceil_div(call.size, warp_values * (threads / warp_size));
  find_longest_run<<<blocks, threads, 0, call.stream>>>(sorted, size, warp_values,
                                                        &call.result->best);
  return cudaGetLastError();
}

cudaError_t by_half_sort(const ModeCall &call) {
  if (!can_count_groups()) return by_full_sort(call);
  const Groups groups(call);
  RETURN_IF_FAILED(call.clear_result());
  RETURN_IF_FAILED(form_groups(call, groups));
  return count_groups(call, groups);
}

}  // namespace cudalabs::mode
