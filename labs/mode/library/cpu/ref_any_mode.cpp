#include "mode/library/cpu/ref_any_mode.h"

#include <algorithm>
#include <cmath>

#include "common/numbers/plain_access.h"

cudalabs::ModeI64 ref_mode_i64(const int64_t *values, size_t size) {
  std::vector<int64_t> sorted(values, values + size);
  std::ranges::sort(sorted);

  cudalabs::ModeI64 mode{0, 0};
  for (auto run = sorted.begin(), end = run; run != sorted.end(); run = end) {
    while (end != sorted.end() && *end == *run) ++end;
    const uint64_t count = end - run;
    if (count > mode.count) mode = {*run, count};
  }
  return mode;
}

namespace cudalabs::mode {

std::vector<ValueCount> ref_unique_counts(const Numbers &values, const Shape &shape,
                                          size_t series) {
  const size_t length = shape.series_length();
  std::vector<long double> sorted;
  for (size_t i = series * length; i < (series + 1) * length; ++i) {
    if (const auto value = number_at<long double>(values, shape, i); !std::isnan(value))
      sorted.push_back(value);
  }
  std::ranges::sort(sorted);

  std::vector<ValueCount> counts;
  for (const long double value : sorted) {
    if (counts.empty() || counts.back().value != value) counts.push_back({value, 0});
    ++counts.back().count;
  }
  if (sorted.size() < length) counts.push_back({NAN, length - sorted.size()});
  return counts;
}

ValueCount ref_array_mode(const Numbers &values, const Shape &shape, size_t series, Nans nans) {
  ValueCount mode{NAN, 0};
  for (const ValueCount &next : ref_unique_counts(values, shape, series)) {
    const bool is_omitted = nans == Nans::omit && std::isnan(next.value);
    if (next.count > mode.count && !is_omitted) mode = next;
  }
  return mode;
}

}  // namespace cudalabs::mode
