// A narrow range is counted in a table. Otherwise one pass deals the values into parts by their top
// bits, and the threads sort one part at a time, within their caches.
#include "mode/library/cpu_mode.h"

#include <omp.h>

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "common/cpu/simd.h"

namespace {

constexpr size_t size_worth_threads = 1 << 16;
constexpr uint32_t max_table_range = 1 << 20;
constexpr unsigned digit_bits = 8;
using Places = std::array<size_t, 1 << digit_bits>;

using Values = std::span<const int32_t>;

// Offsets from the least value keep the order, and have no sign.
struct Range {
  explicit Range(Values values) {
    const auto [low, high] = cudalabs::vectorized([values] {
      std::pair ends(INT32_MAX, INT32_MIN);
      for (const int32_t value : values)
        ends = {std::min(ends.first, value), std::max(ends.second, value)};
      return ends;
    });
    least = low;
    last_offset = offset(high);
  }
  uint32_t offset(int32_t value) const { return value - least; }
  int32_t value(uint32_t offset) const { return static_cast<int32_t>(least + offset); }

  uint32_t least, last_offset;
};

Values my_share(Values values) {
  const auto start = [&](size_t thread) {
    return values.begin() + values.size() * thread / omp_get_num_threads();
  };
  return {start(omp_get_thread_num()), start(omp_get_thread_num() + 1)};
}

std::vector<uint64_t> count_in_table(Values values, Range range) {
  std::vector<uint64_t> totals(range.last_offset + 1);
#pragma omp parallel if (values.size() >= std::max(size_worth_threads, 8 * totals.size()))
  {
    std::vector<uint64_t> counts(totals.size());
    for (const int32_t value : my_share(values)) ++counts[range.offset(value)];
#pragma omp critical
    for (size_t i = 0; i < counts.size(); ++i) totals[i] += counts[i];
  }
  return totals;
}

void radix_sort(std::span<uint32_t> keys, unsigned bits) {
  std::vector<uint32_t> spare(keys.size());
  std::span<uint32_t> from = keys;
  std::span<uint32_t> to = spare;
  for (unsigned shift = 0; shift < bits && keys.size() > 1;
       shift += digit_bits, std::swap(from, to)) {
    Places places{};
    for (const uint32_t key : from) ++places[(key >> shift) % places.size()];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), size_t{0});
    for (const uint32_t key : from) to[places[(key >> shift) % places.size()]++] = key;
  }
  if (from.data() != keys.data()) std::ranges::copy(from, keys.begin());
}

void sort_offsets(Values values, Range range, uint32_t *sorted) {
  const unsigned shift =
      std::max<unsigned>(std::bit_width(range.last_offset), digit_bits) - digit_bits;
  std::vector<Places> places(omp_get_max_threads());
  std::vector<size_t> part_starts = {0};
#pragma omp parallel if (values.size() >= size_worth_threads)
  {
    Places &mine = places[omp_get_thread_num()];
    for (const int32_t value : my_share(values)) ++mine[range.offset(value) >> shift];
#pragma omp barrier
#pragma omp single
    for (size_t part = 0, place = 0; part < mine.size(); ++part) {
      for (Places &of_thread : places) place += std::exchange(of_thread[part], place);
      part_starts.push_back(place);
    }
    for (const int32_t value : my_share(values))
      sorted[mine[range.offset(value) >> shift]++] = range.offset(value);
#pragma omp barrier
#pragma omp for schedule(dynamic)
    for (size_t part = 0; part < mine.size(); ++part)
      radix_sort({sorted + part_starts[part], sorted + part_starts[part + 1]}, shift);
  }
}

// Calls `visit` with each distinct value and its count, in ascending order.
template <class Visit>
void for_each_count(Values values, const Visit &visit) {
  if (values.empty()) return;
  const Range range(values);
  if (range.last_offset < std::min<size_t>(max_table_range, 4 * values.size())) {
    const std::vector<uint64_t> counts = count_in_table(values, range);
    for (uint32_t offset = 0; offset < counts.size(); ++offset) {
      if (counts[offset] > 0) visit(Mode{range.value(offset), counts[offset]});
    }
    return;
  }
  const auto sorted = std::make_unique_for_overwrite<uint32_t[]>(values.size());
  sort_offsets(values, range, sorted.get());
  for (size_t start = 0, end = 1; start < values.size(); ++end) {
    if (end < values.size() && sorted[end] == sorted[start]) continue;
    visit(Mode{range.value(sorted[start]), end - start});
    start = end;
  }
}

}  // namespace

Mode cpu_mode(const int32_t *values, size_t size) {
  Mode mode{0, 0};
  for_each_count({values, size}, [&](Mode next) {
    if (next.count > mode.count) mode = next;
  });
  return mode;
}

void cpu_for_each_count(const int32_t *values, size_t size, const VisitCount &visit) {
  for_each_count({values, size}, visit);
}
