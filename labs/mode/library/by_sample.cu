#include "mode/library/by_sample.cuh"

#include <algorithm>
#include <limits>

#include "mode/library/by_counting.cuh"
#include "mode/library/by_hashing.cuh"
#include "mode/library/by_offsets.cuh"
#include "mode/library/by_runs.cuh"
#include "mode/library/by_sorting.cuh"
#include "mode/library/sample.cuh"

namespace cudalabs::mode {
namespace {

// Of the sample's 4096.
constexpr unsigned popular_hits = 16;
constexpr unsigned few_singletons = 450;    // As from 2,000 equally common values,
constexpr unsigned some_singletons = 1700;  // and from 8,000.

using Distance = __int128;  // Between any two int64.

struct Range {
  Distance low, size;
};

// The sample has probably missed the very ends of the range, and much more of a thin tail.
template <class Value>
Range range_around(const Sample &sample, bool with_tails) {
  using Limits = std::numeric_limits<Value>;
  const Distance spread = Distance{sample.greatest} - sample.least;
  const auto margin = [&](bool is_thin) {
    return (with_tails && is_thin ? spread * 3 / 8 : spread / 64) + 16;
  };
  const Distance low = std::max<Distance>(sample.least - margin(sample.thin_below), Limits::min());
  return {low,
          std::min<Distance>(sample.greatest + margin(sample.thin_above), Limits::max()) - low + 1};
}

// Each of these takes about one read of the values.
template <class Value>
cudaError_t try_one_pass(ModeCall<Value> &call, const Sample &sample, MethodResult &result) {
  if (!sample.rises || !sample.falls) return try_runs(call, sample.falls, result);
  if (sample.favourite_hits >= popular_hits && sample.singletons > few_singletons)
    return count_favourite(call, sample.favourite, result);
  return sample.singletons <= some_singletons ? try_hashing(call, result) : cudaSuccess;
}

// If that proves nothing, there may at least be fewer values left to sort.
template <class Value>
cudaError_t try_counting(ModeCall<Value> &call, const Sample &sample, MethodResult &result) {
  Range range = range_around<Value>(sample, /*with_tails=*/false);
  const int64_t most = max_counted_range(call.size);
  if (sample.is_misleading || range.size > most || !counts_in_one_pass(range.size)) {
    RETURN_IF_FAILED(try_one_pass(call, sample, result));
    if (result.is_proven() || sample.is_misleading || range.size > most) return cudaSuccess;
    const Range wide = range_around<Value>(sample, /*with_tails=*/true);
    const Distance centred = range.low - (most - range.size) / 2;
    range = wide.size <= most
                ? wide
                : Range{std::clamp(centred, wide.low, wide.low + wide.size - most), most};
  }
  RETURN_IF_FAILED(count_range(call, range.low, range.size, result));
  if (result.is_proven() || result.rival_bound > call.size * 3 / 5) return cudaSuccess;
  return keep_strays(call, range.low, range.size, result.rival_bound);
}

cudaError_t sort_rest(ModeCall<int32_t> &call, const Sample & /*sample*/,
                      size_t least_half_sorted) {
  return by_sorting(call, least_half_sorted);
}

cudaError_t sort_rest(ModeCall<int64_t> &call, const Sample &sample, size_t least_half_sorted) {
  return offsets_are_shorter(sample.least, sample.greatest) ? by_offsets(call, least_half_sorted)
                                                            : by_full_sort(call);
}

}  // namespace

template <class Value>
cudaError_t by_sample(ModeCall<Value> &call, ModeOf<Value> *mode, size_t least_half_sorted) {
  Sample sample{};
  MethodResult counted{};
  RETURN_IF_FAILED(take_sample(call, sample));
  RETURN_IF_FAILED(try_counting(call, sample, counted));
  if (!counted.is_proven()) RETURN_IF_FAILED(sort_rest(call, sample, least_half_sorted));
  return call.write_best(mode, counted);
}

template cudaError_t by_sample(ModeCall<int32_t> &, ModeOf<int32_t> *, size_t);
template cudaError_t by_sample(ModeCall<int64_t> &, ModeOf<int64_t> *, size_t);

}  // namespace cudalabs::mode
