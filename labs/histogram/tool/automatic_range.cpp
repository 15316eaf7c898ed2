#include "histogram/tool/automatic_range.h"

#include <algorithm>

#include "common/io/text.h"

namespace cudalabs::histogram {
namespace {

template <class Real>
void widen(Extent &extent, const std::vector<Real> &samples) {
  extent.is_float = std::same_as<Real, float>;
  for (const double sample : samples) {
    if (!std::isfinite(sample)) continue;
    extent.low = std::min(extent.low, sample);
    extent.least_positive = std::min(extent.least_positive, sample > 0 ? sample : INFINITY);
    extent.high = std::max(extent.high, sample);
  }
}

// As in NumPy, no samples give 0 to 1, and equal ones get half a unit on each side.
void set_even_range(Axis &axis, const Extent &extent) {
  const auto [low, least_positive, high, is_float] = extent;
  if (low > high) return;
  const double margin = low == high ? 0.5 : 0;
  axis.low = is_float ? nearest_float(low - margin) : low - margin;
  axis.high = is_float ? nearest_float(high + margin) : high + margin;
  axis.float_range = is_float;
}

// The user gave no range, so the message speaks of the values.
void refuse_if_unusable(const Cut &cut, const Extent &extent) {
  const double sample = 0;
  uint64_t count = 0;
  const char *flaw = find_flaw({SampleType::f64, &sample, nullptr, 1}, {cut.axis}, {&count});
  if (flaw == nullptr) return;
  if (extent.low == extent.high) {
    throw BadInput(cut.label, ": every value is ", shortest_text(extent.low),
                   ", which is too large for bins within half a unit of it; give --range LO:HI");
  }
  throw BadInput(cut.label, ": the values run from ", shortest_text(extent.low), " to ",
                 shortest_text(extent.high), ", and ", flaw);
}

void set_logarithmic_range(Cut &cut, const Extent &extent) {
  if (extent.high <= 0) throw BadInput(cut.label, ": has no positive value for --spacing log");
  const double margin = extent.least_positive == extent.high ? 2 : 1;
  cut.axis.low = extent.least_positive / margin;
  cut.axis.high = extent.high * margin;
}

}  // namespace

std::array<Extent, 2> find_extents(SampleSource &source) {
  std::array<Extent, 2> extents;
  while (source.read_chunk() > 0) {
    for (size_t side = 0; side < source.dimensions(); ++side)
      std::visit([&](const auto &samples) { widen(extents[side], samples); }, source.chunk(side));
  }
  return extents;
}

void set_range(Cut &cut, const Extent &extent) {
  if (cut.is_logarithmic) {
    set_logarithmic_range(cut, extent);
  } else {
    set_even_range(cut.axis, extent);
    refuse_if_unusable(cut, extent);
  }
  print_note(concat(cut.label, ": the range is ", shortest_text(cut.axis.low), ":",
                    shortest_text(cut.axis.high)));
}

}  // namespace cudalabs::histogram
