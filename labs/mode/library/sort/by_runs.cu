// Finds the longest run of equal values. If the values are sorted, that is the mode.
//
// Each warp takes a contiguous part of the input, in batches of 32 bytes per thread. A binary
// search tells it where its first run began. From there on, ballots and shuffles pass the start of
// each run from lane to lane. So the values are read about once, and the runs are never written.
// The same pass checks that the values are in order.
#include "mode/library/methods.h"
#include "mode/library/scores.cuh"

namespace cudalabs::mode {
namespace {

constexpr unsigned threads = 256;
constexpr unsigned thread_bytes = 2 * sizeof(uint4);
template <class Value>
constexpr unsigned batch_values = thread_bytes / sizeof(Value) * warp_size;

// Returns the start of the run that holds `position`. A whole warp calls this. Each lane looks back
// twice as far as the lane before it, which leaves the binary search little to do.
template <class Value>
__device__ uint32_t start_of_run(const Value *sorted, uint32_t position) {
  const Value value = sorted[position];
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

// A thread's first run began after the last end of a run that a lower lane saw. If they saw none,
// its start is carried over from the warp's previous batch. `flip` has all bits set if the values
// descend, and is otherwise zero.
//
// An int64 does not fit in a score. The position where its run ends stands in for it, since
// positions have the same order as the values.
template <class Value>
__global__ void measure_runs(const Value *sorted, uint32_t size, Value flip, size_t warp_values,
                             MethodResult *result) {
  constexpr unsigned each = thread_bytes / sizeof(Value);
  const size_t begin = grid_thread() / warp_size * warp_values;
  if (begin >= size) return;
  const unsigned lane = threadIdx.x % warp_size;

  uint32_t carried_start = start_of_run(sorted, begin);
  const bool is_aligned = reinterpret_cast<uintptr_t>(sorted) % sizeof(uint4) == 0;
  Score score = 0;
  for (size_t batch = begin; batch < min(begin + warp_values, size_t{size});
       batch += batch_values<Value>) {
    const size_t first = batch + lane * each;
    Value values[each + 1];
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
      if (lane == 0) give_up(result);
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
      const uint32_t code = is_int64<Value> ? after ^ flip ^ INT32_MIN : values[i];
      score = max(score, score_of(code, after - start));
      start = after;
    }
  }
  keep_best(&result->best, score);
}

// Replaces the position in the best score by the int64 that lies there.
__global__ void look_up_run(const int64_t *sorted, int32_t flip, MethodResult *result) {
  if (result->best == 0) return;
  const uint32_t after = value_in(result->best) ^ flip ^ INT32_MIN;
  result->origin = sorted[after - 1];
  result->best = score_of(0U, count_in(result->best));
}

}  // namespace

template <class Value>
cudaError_t try_runs(ModeCall<Value> &call, bool descending, MethodResult &result) {
  call.note(Method::runs);
  const Value *sorted = call.signed_values();
  RETURN_IF_FAILED(call.clear_result());
  // A warp works through its batches one after another. So a small input gets short parts, to
  // spread it over the whole GPU.
  const size_t warps = resident_blocks(threads) * (threads / warp_size);
  const size_t warp_values =
      std::min<size_t>(round_up(ceil_div(call.size, warps), batch_values<Value>), 8192);
  const unsigned blocks = ceil_div(call.size, warp_values * (threads / warp_size));
  const Value flip = descending ? -1 : 0;
  measure_runs<<<blocks, threads, 0, call.stream>>>(sorted, call.size, flip, warp_values,
                                                    call.result);
  if constexpr (is_int64<Value>) look_up_run<<<1, 1, 0, call.stream>>>(sorted, flip, call.result);
  return call.fetch_result(result);
}

template cudaError_t try_runs(ModeCall<int32_t> &, bool, MethodResult &);
template cudaError_t try_runs(ModeCall<int64_t> &, bool, MethodResult &);

}  // namespace cudalabs::mode
