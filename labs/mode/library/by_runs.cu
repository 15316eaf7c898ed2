#include "mode/library/by_runs.cuh"

namespace cudalabs::mode {
namespace {

constexpr unsigned threads = 256;
constexpr unsigned each = 8;
constexpr unsigned batch_values = each * warp_size;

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
    if (sorted[middle] != value) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// Each thread takes 8 values in a row. The run that it starts in began after the last end of a run
// that a lower lane saw, or else where the warp's previous batch left off. With all bits of
// `flip` set, the values descend.
__global__ void measure_runs(const int32_t *sorted, uint32_t size, int32_t flip, size_t warp_values,
                             MethodResult *result) {
  const size_t begin = grid_thread() / warp_size * warp_values;
  if (begin >= size) return;
  const unsigned lane = threadIdx.x % warp_size;

  uint32_t carried_start = start_of_run(sorted, begin);
  const bool is_aligned = reinterpret_cast<uintptr_t>(sorted) % sizeof(uint4) == 0;
  Score score = 0;
  for (size_t batch = begin; batch < min(begin + warp_values, size_t{size});
       batch += batch_values) {
    const size_t first = batch + lane * each;
    int32_t values[each + 1];
    unsigned ends = 0;  // A bit for each value that ends a run.
    if (is_aligned && first + each < size) {
      const auto *vectors = reinterpret_cast<const uint4 *>(sorted + first);
      const uint4 both[] = {__ldg(vectors), __ldg(vectors + 1)};
      memcpy(values, both, sizeof both);
      values[each] = __ldg(sorted + first + each);
    } else {
#pragma unroll
      for (unsigned i = 0; i <= each; ++i) values[i] = sorted[min(first + i, size_t{size} - 1)];
      if (size - 1 - first < each) ends = 1 << (size - 1 - first);
    }
    bool is_in_order = true;
#pragma unroll
    for (unsigned i = 0; i < each; ++i) {
      ends |= values[i] != values[i + 1] ? 1 << i : 0;
      is_in_order &= (values[i] ^ flip) <= (values[i + 1] ^ flip);
    }
    if (!__all_sync(all_lanes, is_in_order)) {
      if (lane == 0) result->give_up();
      return;
    }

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
  keep_best(&result->best, score);
}

}  // namespace

cudaError_t find_longest_run(const ModeCall &call, const int32_t *sorted, bool descending) {
  RETURN_IF_FAILED(call.clear_result());
  // A warp's batches follow one another, so a small input is spread over the whole GPU.
  const size_t warps = resident_blocks(threads) * (threads / warp_size);
  const size_t warp_values =
      std::min<size_t>(round_up(ceil_div(call.size, warps), batch_values), 8192);
  const unsigned blocks = ceil_div(call.size, warp_values * (threads / warp_size));
  measure_runs<<<blocks, threads, 0, call.stream>>>(sorted, call.size, descending ? -1 : 0,
                                                    warp_values, call.result);
  return cudaGetLastError();
}

cudaError_t try_runs(ModeCall &call, bool descending, MethodResult &result) {
  call.note(Method::runs);
  RETURN_IF_FAILED(find_longest_run(call, call.signed_values(), descending));
  RETURN_IF_FAILED(call.fetch(result, call.result));
  if (!result.is_proven()) result.best = 0;  // Out of order, a run's length may be wrong.
  return cudaSuccess;
}

}  // namespace cudalabs::mode
