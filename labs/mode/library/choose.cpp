// Chooses how to find the mode of one series on the GPU.
//
// A short input goes straight to a method that cannot fail. For a long one, the host reads the
// summary of a sample. It then tries the methods that suit the sample and read the input only once.
// If none proves its answer, the values are partitioned.
#include <limits>

#include "mode/library/methods.h"

#ifndef CUDA_IS_ABSENT
#include "common/gpu/return_if_failed.h"

namespace cudalabs::mode {
namespace {

// Thresholds, out of the sample's 4096 values.
constexpr unsigned popular_hits = 16;
constexpr unsigned few_singletons = 530;    // What 2,000 equally common values give.
constexpr unsigned some_singletons = 2450;  // What 8,000 give.

using Distance = __int128;  // Holds the difference of any two int64.

struct Interval {
  Distance low, size;
};

// It is wider than the sample's range, which has probably missed the very ends, and much more of a
// thin tail.
template <class Value>
Interval interval_around(const SampleSummary &sample, bool with_tails) {
  using Limits = std::numeric_limits<Value>;
  const Distance spread = Distance{sample.greatest} - sample.least;
  const auto margin = [&](bool is_thin) {
    return (with_tails && is_thin ? spread * 3 / 8 + 1000 : spread / 64) + 16;
  };
  const Distance low = std::max<Distance>(sample.least - margin(sample.thin_below), Limits::min());
  return {low,
          std::min<Distance>(sample.greatest + margin(sample.thin_above), Limits::max()) - low + 1};
}

// Chao's estimate of the number of distinct values. It is huge if hardly any value came twice.
size_t guess_distinct(const SampleSummary &sample) {
  const size_t once = sample.singletons;
  return once > few_singletons && sample.doubletons < 3
             ? SIZE_MAX
             : 4096 + once * once / (2 * sample.doubletons + 1);
}

template <class Value>
cudaError_t try_range(ModeCall<Value> &call, CountedRange<Value> range, MethodResult &result) {
  RETURN_IF_FAILED(count_range(call, range));
  RETURN_IF_FAILED(score_range(call, range));
  return call.fetch_result(result);
}

// Tries the longest run, the favourite or hash tables, if the sample suggests one.
template <class Value>
cudaError_t try_one_pass(ModeCall<Value> &call, const SampleSummary &sample, MethodResult &result) {
  const bool is_plain = call.source.is_plain();
  if (is_plain && (!sample.rises || !sample.falls)) return try_runs(call, sample.falls, result);
  if (sample.favourite_hits >= popular_hits && sample.singletons > few_singletons)
    return count_favourite(call, static_cast<Value>(sample.favourite), result);
  return is_plain && sample.singletons <= some_singletons ? try_hashing(call, result) : cudaSuccess;
}

// A range whose counters fit in shared memory is counted at once. Otherwise try_one_pass comes
// first, and then a count of a wider range.
template <class Value>
cudaError_t try_counting(ModeCall<Value> &call, const SampleSummary &sample, MethodResult &result) {
  if (!can_count(call.source)) return cudaSuccess;
  const auto [low, size] = interval_around<Value>(sample, /*with_tails=*/false);
  if (size <= max_counted_range(call.size) && counts_in_one_pass(size))
    return try_range(call, {static_cast<Value>(low), static_cast<uint32_t>(size)}, result);
  RETURN_IF_FAILED(try_one_pass(call, sample, result));
  const CountedRange range = range_to_count(call, sample);
  return result.is_proven() || range.size == 0 ? cudaSuccess : try_range(call, range, result);
}

// For many distinct values of 32 bits, the half sort is faster than the partition.
template <class Value>
bool suits_half_sort(const ModeCall<Value> &call, const SampleSummary &sample) {
  return call.source.is_plain() && call.size >= call.thresholds.half_sort &&
         guess_distinct(sample) == SIZE_MAX &&
         Distance{sample.greatest} - sample.least <= UINT32_MAX;
}

}  // namespace

template <class Value>
CountedRange<Value> range_to_count(const ModeCall<Value> &call, const SampleSummary &sample) {
  const Distance most = max_counted_range(call.size);
  const Interval core = interval_around<Value>(sample, /*with_tails=*/false);
  if (core.size > most || !can_count(call.source)) return {};
  const Interval wide = interval_around<Value>(sample, /*with_tails=*/true);
  const Distance size = std::min(wide.size, most), centred = core.low - (size - core.size) / 2;
  return {static_cast<Value>(std::clamp(centred, wide.low, wide.low + wide.size - size)),
          static_cast<uint32_t>(size)};
}

template <class Value>
cudaError_t by_sample(ModeCall<Value> &call) {
  SampleSummary sample{};
  MethodResult counted{};
  RETURN_IF_FAILED(take_sample(call));
  RETURN_IF_FAILED(fetch_sample(call, sample));
  RETURN_IF_FAILED(try_counting(call, sample, counted));
  bool is_done = counted.is_proven();
  if (!is_done && suits_half_sort(call, sample)) RETURN_IF_FAILED(try_half_sort(call, is_done));
  if (is_done) return call.write_mode();
  if (call.used.any()) RETURN_IF_FAILED(call.clear_result());
  // Values that do not repeat are sieved, and few of them reach the tables.
  if (sample.looks_distinct()) return by_partition(call, call.size / 3);
  // A sample says little of the rarest values, so it is trusted only if it saw few of those.
  return by_partition(call, sample.doubletons > 20 ? 16 * guess_distinct(sample) : SIZE_MAX);
}

template <class Value>
cudaError_t find_mode(ModeCall<Value> &call) {
  if constexpr (!is_int64<Value>) {
    if (CountedRange<Value> range; call.source.is_narrow()) {
      RETURN_IF_FAILED(count_narrow(call, range));
      RETURN_IF_FAILED(score_range(call, range));
      return call.write_mode();
    }
  }
  if (call.source.is_plain() && call.size <= most_hashed_whole) return hash_whole(call);
  if (call.size * sizeof(Value) > call.thresholds.unsampled_bytes) return by_sample(call);
  RETURN_IF_FAILED(take_sample(call));
  return by_partition(call, call.size);
}

template CountedRange<int32_t> range_to_count(const ModeCall<int32_t> &, const SampleSummary &);
template CountedRange<int64_t> range_to_count(const ModeCall<int64_t> &, const SampleSummary &);
template cudaError_t by_sample(ModeCall<int32_t> &);
template cudaError_t by_sample(ModeCall<int64_t> &);
template cudaError_t find_mode(ModeCall<int32_t> &);
template cudaError_t find_mode(ModeCall<int64_t> &);

}  // namespace cudalabs::mode
#endif
