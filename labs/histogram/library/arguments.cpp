// Checks the arguments of a histogram, and turns those of the short form into the long one.

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/arguments.h"
#include "histogram/library/job.h"

namespace cudalabs::histogram {
namespace {

template <class Real>
const char *find_flaw_at_precision(const Axis &axis) {
  const double magnitude = std::max(std::fabs(axis.low), std::fabs(axis.high));
  const double largest = std::numeric_limits<Real>::max();
  if (!(axis.low < axis.high)) return "the range must run from a lower number to a higher one";
  if (magnitude > largest || axis.high - axis.low > largest)
    return "the range is too wide for the samples' type";
  const auto end = static_cast<Real>(magnitude);
  const double spacing =
      std::max(end - std::nextafter(end, Real{0}), std::numeric_limits<Real>::min());
  if ((axis.high - axis.low) / axis.bins >= spacing) return nullptr;
  return "there are too many bins for the range: their edges could not be told apart";
}

const char *find_flaw(const Axis &axis, bool float_edges) {
  return float_edges || axis.float_range ? find_flaw_at_precision<float>(axis)
                                         : find_flaw_at_precision<double>(axis);
}

const char *find_flaw(const Dimension &dimension, const Arrays &arrays) {
  if (const char *flaw = cudalabs::find_flaw(dimension.samples, shape_of(arrays))) return flaw;
  switch (dimension.spacing) {
    case Spacing::ids:
      return is_integer(dimension.samples.type) ? nullptr : "real samples need a range or edges";
    case Spacing::even:
      return find_flaw(dimension.axis, has_float_edges(dimension, arrays.rows.has_value()));
    case Spacing::edges:
      if (dimension.edges.strides) return "the edges cannot have strides";
      if (cudalabs::find_flaw(dimension.edges, {1, {dimension.axis.bins + 1}}) == nullptr)
        return nullptr;
      return "the edges are null or misaligned, or their type is not a NumberType";
  }
  return "the spacing is not a Spacing";
}

const char *find_flaw_in_totals(const Arrays &arrays, const Totals &totals) {
  const int sums = (totals.integer_sums != nullptr) + (totals.real_sums != nullptr);
  if ((totals.counts != nullptr) + (totals.saturating != nullptr) + sums != 1)
    return "set exactly one kind of counts or sums";
  if ((sums == 1) != arrays.weights.has_value()) return "weights need sums, and sums need weights";
  if (totals.integer_sums != nullptr && !is_integer(arrays.weights->type))
    return "real weights need real sums";
  if (totals.saturating != nullptr && totals.density != nullptr)
    return "saturating counts have no density";
  const double bytes = 1.0 * sizeof(uint64_t) * shape_of(arrays).series() * arrays.bins();
  return bytes > max_array_bytes ? "the totals of all series take more than 500 GiB" : nullptr;
}

bool are_packed_well(const Arrays &arrays) {
  const Dimension &columns = arrays.columns;
  return arrays.rows && arrays.rows->spacing == Spacing::ids && columns.spacing == Spacing::ids &&
         columns.samples.type == NumberType::u32 && *arrays.row_shift < 32 &&
         columns.axis.bins <= 1U << *arrays.row_shift;
}

// The default range and the range from 0 to `bins` both mean that integers are IDs.
bool has_own_range(const Axis &axis) {
  return axis.low != 0 || (axis.high != Axis().high && axis.high != axis.bins);
}

}  // namespace

const char *find_array_flaw(const Arrays &arrays, const Totals &totals) {
  if (arrays.bins() == 0 || arrays.bins() > max_bins) return "there must be 1 to 2^24 bins in all";
  if (arrays.size != 0 && arrays.shape.axes != 0) return "give either a size or a shape";
  if (arrays.row_shift && !are_packed_well(arrays))
    return "packed IDs are uint32_t, with room for the column below row_shift";
  const char *flaw = find_flaw(arrays.columns, arrays);
  if (flaw == nullptr && arrays.rows && !arrays.row_shift) flaw = find_flaw(*arrays.rows, arrays);
  if (flaw == nullptr && arrays.weights)
    flaw = cudalabs::find_flaw(*arrays.weights, shape_of(arrays));
  return flaw != nullptr ? flaw : find_flaw_in_totals(arrays, totals);
}

const char *find_flaw(const Samples &samples) {
  if (samples.height == 0 || samples.width == 0) return nullptr;
  if (samples.type < SampleType::u8 || samples.type > SampleType::f64)
    return "the samples' type is not a SampleType";
  if (samples.height > 1 && samples.pitch > max_array_bytes)
    return "the samples span more than 500 GiB";
  return samples.pitch < samples.width ? "the pitch is below the width" : nullptr;
}

Arrays arrays_of(const Samples &samples, const Binning &binning) {
  using enum NumberType;
  Arrays arrays{.columns = {{u32}, Spacing::ids, binning.columns}, .all_valid = binning.all_valid};
  if (samples.paired != nullptr || binning.rows.bins != 1)
    arrays.rows = {{u32}, Spacing::ids, binning.rows};
  if (samples.height == 0 || samples.width == 0) return arrays;

  const NumberType type = std::array{u8, u16, u32, f32, f64}[static_cast<size_t>(samples.type)];
  const auto take = [&](Dimension &of, const void *data) {
    of.samples = {type, data, Strides{static_cast<ptrdiff_t>(samples.pitch), 1}};
    if (!is_integer(type) || has_own_range(of.axis)) of.spacing = Spacing::even;
  };
  arrays.shape = {2, {samples.height, samples.width}};
  take(arrays.columns, samples.paired != nullptr ? samples.paired : samples.values);
  if (arrays.rows) take(*arrays.rows, samples.values);
  if (arrays.rows && samples.paired == nullptr) arrays.row_shift = binning.row_shift;
  return arrays;
}

const char *find_flaw(const Samples &samples, const Binning &binning, const Counts &counts) {
  if (const char *flaw = find_flaw(samples)) return flaw;
  const Arrays arrays = arrays_of(samples, binning);
  if (const char *flaw = find_array_flaw(arrays, totals_of(counts))) return flaw;
  const bool has_range = arrays.columns.spacing == Spacing::even ||
                         (arrays.rows && arrays.rows->spacing == Spacing::even);
  if (!has_range || !is_integer(arrays.columns.samples.type)) return nullptr;
  return "integer samples are IDs here; for a range, use gpu_array_histogram";
}

}  // namespace cudalabs::histogram
