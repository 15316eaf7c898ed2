#include "common/include/cudalabs/general_histogram.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/arguments.h"
#include "histogram/library/ranged_integers.h"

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

}  // namespace

const char *find_flaw(const Samples &samples, const Binning &binning, const Counts &counts) {
  if (binning.bins() == 0 || binning.bins() > max_bins)
    return "there must be 1 to 2^24 bins in all";
  if ((counts.exact == nullptr) == (counts.saturating == nullptr)) return "give one kind of counts";
  if (samples.height == 0 || samples.width == 0) return nullptr;

  if (sample_bytes(samples.type) == 0) return "the samples' type is not a SampleType";
  const auto is_aligned = [&](const void *data) {
    return reinterpret_cast<uintptr_t>(data) % sample_bytes(samples.type) == 0;
  };
  if (samples.values == nullptr || !is_aligned(samples.values) || !is_aligned(samples.paired)) {
    return "the samples are null or misaligned";
  }
  if (samples.pitch < samples.width) return "the pitch is below the width";
  if (samples.height > max_array_bytes / sample_bytes(samples.type) / samples.pitch)
    return "the samples span more than 500 GiB";
  const bool is_joint = samples.paired != nullptr;
  if (!is_joint && binning.rows.bins > 1 &&
      (samples.type != SampleType::u32 || binning.row_shift > 31 ||
       binning.columns.bins > 1U << binning.row_shift)) {
    return "packed IDs are uint32_t, with room for the column below row_shift";
  }
  if (are_ranged_integers(samples, binning))
    return "integer samples are IDs here; for a range, convert them to float or double";
  if (!is_real(samples.type)) return nullptr;
  const char *flaw = find_flaw(binning.columns, !is_joint && samples.type == SampleType::f32);
  return flaw == nullptr && is_joint ? find_flaw(binning.rows, false) : flaw;
}

}  // namespace cudalabs::histogram
