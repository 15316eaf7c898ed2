#include "mode/library/by_sample.cuh"

#include "mode/library/by_counting.cuh"
#include "mode/library/by_hashing.cuh"
#include "mode/library/by_runs.cuh"
#include "mode/library/by_sorting.cuh"
#include "mode/library/sample.cuh"

namespace cudalabs::mode {
namespace {

// Of the sample's 4096.
constexpr unsigned popular_hits = 16;
constexpr unsigned few_singletons = 450;    // As from 2,000 equally common values,
constexpr unsigned some_singletons = 1700;  // and from 8,000.

struct Range {
  int64_t low, size;
};

// The sample has probably missed the very ends of the range, and much more of a thin tail.
Range range_around(const Sample &sample, bool with_tails) {
  const int64_t spread = int64_t{sample.greatest} - sample.least;
  const auto margin = [&](bool is_thin) {
    return (with_tails && is_thin ? spread * 3 / 8 : spread / 64) + 16;
  };
  const int64_t low = std::max<int64_t>(sample.least - margin(sample.thin_below), INT32_MIN);
  return {low, std::min<int64_t>(sample.greatest + margin(sample.thin_above), INT32_MAX) - low + 1};
}

// Each of these takes about one read of the values.
cudaError_t try_one_pass(ModeCall &call, const Sample &sample, MethodResult &result) {
  if (!sample.rises || !sample.falls) return try_runs(call, sample.falls, result);
  if (sample.favourite_hits >= popular_hits && sample.singletons > few_singletons)
    return count_favourite(call, sample.favourite, result);
  return sample.singletons <= some_singletons ? try_hashing(call, result) : cudaSuccess;
}

// If that proves nothing, there may at least be fewer values left to sort.
cudaError_t try_counting(ModeCall &call, MethodResult &result) {
  Sample sample{};
  RETURN_IF_FAILED(take_sample(call, sample));
  Range range = range_around(sample, /*with_tails=*/false);
  if (sample.is_misleading || !counts_in_one_pass(range.size)) {
    RETURN_IF_FAILED(try_one_pass(call, sample, result));
    const int64_t most = max_counted_range(call.size);
    if (result.is_proven() || sample.is_misleading || range.size > most) return cudaSuccess;
    const Range wide = range_around(sample, /*with_tails=*/true);
    range = wide.size <= most
                ? wide
                : Range{std::max(wide.low, range.low - (most - range.size) / 2), most};
  }
  RETURN_IF_FAILED(count_range(call, range.low, range.size, result));
  if (result.is_proven() || result.rival_bound > call.size * 3 / 5) return cudaSuccess;
  return keep_strays(call, range.low, range.size, result.rival_bound);
}

}  // namespace

cudaError_t by_sample(ModeCall &call, Mode *mode, size_t least_half_sorted) {
  MethodResult counted{};
  RETURN_IF_FAILED(try_counting(call, counted));
  if (!counted.is_proven())
    RETURN_IF_FAILED(call.size >= least_half_sorted ? by_half_sort(call) : by_full_sort(call));
  return call.write_best(mode, counted.best);
}

}  // namespace cudalabs::mode
