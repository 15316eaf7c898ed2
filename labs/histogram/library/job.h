// A Job is a valid call's input, in the form that the CPU path and the kernels take.
#pragma once

#include <algorithm>

#include "common/include/cudalabs/array_histogram.h"
#include "common/numbers/view.h"

namespace cudalabs::histogram {

inline Shape shape_of(const Arrays &arrays) {
  return arrays.shape.axes > 0 ? arrays.shape : Shape{1, {arrays.size}};
}

// of[0] is the columns' samples, and of[1] the rows'. An array that the job lacks is not used.
struct Views {
  View of[2], weights;
};

struct Job : Arrays {
  explicit Job(const Arrays &arrays) : Arrays(arrays) {
    shape = shape_of(arrays);
    if (row_shift) rows->samples = columns.samples;
    const Numbers *of_rows = rows ? &rows->samples : nullptr;
    const std::initializer_list<const Numbers *> all = {&columns.samples, of_rows,
                                                        weights ? &*weights : nullptr};
    views.of[0] = {columns.samples, shape, all};
    if (rows) views.of[1] = {rows->samples, shape, all};
    if (weights) views.weights = {*weights, shape, all};
  }

  size_t series() const { return views.of[0].batch.size; }
  size_t series_length() const { return views.of[0].series.size; }
  size_t all_bins() const { return series() * bins(); }

  // Whether the count may stop once every bin is full.
  bool may_stop_early(const Totals &totals) const {
    return all_valid && totals.saturating != nullptr && series() == 1;
  }
  // How many samples to count before the first look at the bins. It is just enough to fill them all
  // with uniform samples. Each later round is 16 times as long as the one before.
  size_t first_round(const Totals &totals) const {
    const size_t enough = std::max<size_t>(512 * bins(), 1 << 20);
    const bool looks = may_stop_early(totals) && 4 * enough <= series_length();
    return std::min(looks ? enough : SIZE_MAX, longest_round);
  }
  static constexpr size_t longest_round = size_t{1} << 31;  // No 32-bit counter overflows in it.

  Views views;
};

// Calls `work` with whichever array of totals is not null.
template <class Work>
auto with_totals(const Totals &totals, const Work &work) {
  if (totals.saturating != nullptr) return work(totals.saturating);
  if (totals.counts != nullptr) return work(totals.counts);
  return totals.integer_sums != nullptr ? work(totals.integer_sums) : work(totals.real_sums);
}

// numpy.histogram rounds even edges to float for float samples, and numpy.histogram2d does not.
inline bool has_float_edges(const Dimension &dimension, bool is_joint) {
  const NumberType type = dimension.samples.type;
  return !is_joint && !is_integer(type) && type != NumberType::f64;
}

// Whether the IDs can be read as unsigned, because every negative one then stays out of range.
inline bool reads_as_unsigned(const Dimension &ids) {
  const NumberType type = ids.samples.type;
  return is_unsigned(type) || ids.axis.bins <= uint64_t{1} << (8 * number_bytes(type) - 1);
}

// The short form, of gpu_histogram and host_histogram, as the long one. The samples must have no
// flaw, and the rest is checked in the long form.
const char *find_flaw(const Samples &samples);
Arrays arrays_of(const Samples &samples, const Binning &binning);
inline Totals totals_of(const Counts &counts) {
  return {.counts = counts.exact,
          .rejected = counts.rejected,
          .accumulate = counts.accumulate,
          .saturating = counts.saturating};
}

}  // namespace cudalabs::histogram
