#include "histogram/tool/binning_options.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "common/cli/sides.h"
#include "common/io/image.h"
#include "common/io/text.h"
#include "histogram/library/even_bins.h"

namespace cudalabs::histogram {
namespace {

constexpr size_t default_bins = 1024;

// Rows, then columns.
std::array<size_t, 2> choose_sides(const Options &options, const SampleSource &source) {
  const auto depth = [&](size_t side) {
    const Image *image = source.reader(side).image();
    return image != nullptr ? image->levels : default_bins;
  };
  const auto text = options.text("bins");
  if (!text)
    return source.is_paired() ? std::array{depth(0), depth(1)} : std::array{size_t{1}, depth(0)};
  const std::vector<size_t> sides = sides_argument("--bins", *text, 1, max_bins);
  if (sides.size() > 2) throw BadInput("--bins must be N or ROWSxCOLS");
  return {sides.size() == 2 || source.is_paired() ? sides[0] : 1, sides.back()};
}

void parse_range(const std::string &text, Axis &axis) {
  const std::vector<std::string> ends = split(text, ':');
  if (ends.size() != 2 || parse_number(ends[0], axis.low) != Parsed::ok ||
      parse_number(ends[1], axis.high) != Parsed::ok || !std::isfinite(axis.low) ||
      !std::isfinite(axis.high)) {
    throw BadInput("--range must be LO:HI or auto, not ", in_quotes(text));
  }
  if (axis.low >= axis.high) throw BadInput("--range must run from a lower number to a higher one");
}

// The least and the greatest finite sample.
struct Extent {
  double low = INFINITY;
  double high = -INFINITY;
  bool is_float = false;

  template <class Real>
  void add(std::span<const Real> samples) {
    is_float = std::same_as<Real, float>;
    for (const double sample : samples) {
      if (!std::isfinite(sample)) continue;
      low = std::min(low, sample);
      high = std::max(high, sample);
    }
  }

  // As in NumPy, no samples give 0 to 1, and equal ones get half a unit on each side.
  void set_range(Axis &axis) const {
    if (low > high) return;
    const double margin = low == high ? 0.5 : 0;
    axis.low = is_float ? nearest_float(low - margin) : low - margin;
    axis.high = is_float ? nearest_float(high + margin) : high + margin;
    axis.float_range = is_float;
  }
};

std::array<Extent, 2> find_extents(SampleSource &source) {
  std::array<Extent, 2> extents;
  for (Samples chunk; (chunk = source.next()).size() > 0;) {
    for (size_t side = 0; side < (source.is_paired() ? 2U : 1U); ++side) {
      const void *data = side == 0 ? chunk.values : chunk.paired;
      if (chunk.type == SampleType::f32) {
        extents[side].add(std::span(static_cast<const float *>(data), chunk.size()));
      } else {
        extents[side].add(std::span(static_cast<const double *>(data), chunk.size()));
      }
    }
  }
  return extents;
}

// The user gave no range, so the message speaks of the values.
void refuse_if_unusable(const Axis &axis, const Extent &extent, const std::string &label) {
  const double sample = 0;
  uint64_t count = 0;
  const char *flaw = find_flaw({SampleType::f64, &sample, nullptr, 1}, {axis}, {&count});
  if (flaw == nullptr) return;
  if (extent.low == extent.high) {
    throw BadInput(label, ": every value is ", shortest_text(extent.low),
                   ", which is too large for",
                   " bins within half a unit of it; give --range LO:HI");
  }
  throw BadInput(label, ": the values run from ", shortest_text(extent.low), " to ",
                 shortest_text(extent.high), ", and ", flaw);
}

}  // namespace

bool has_automatic_range(const Options &options) {
  return std::ranges::count(split(options.text("range").value_or(""), ','), "auto") > 0;
}

Binning choose_binning(const Options &options, SampleSource &source) {
  const auto [rows, columns] = choose_sides(options, source);
  if (rows * columns > max_bins) {
    throw BadInput(rows, " by ", columns, " bins are more than the limit of ", max_bins,
                   "; give fewer --bins, with a --range");
  }
  Binning binning{{static_cast<uint32_t>(columns)},
                  {static_cast<uint32_t>(rows)},
                  static_cast<unsigned>(std::bit_width(columns - 1))};
  if (!options.has("range")) return binning;

  if (rows > 1 && !source.is_paired())
    throw BadInput("--range in 2D needs two files, two --column or two --channel");
  const std::vector<Axis *> axes = source.is_paired() ? std::vector{&binning.rows, &binning.columns}
                                                      : std::vector{&binning.columns};
  std::vector<std::string> ranges = split(*options.text("range"), ',');
  if (ranges.size() > axes.size())
    throw BadInput("--range gives ", ranges.size(), " ranges for ",
                   count_of(axes.size(), "dimension"));
  ranges.resize(axes.size(), std::string(ranges[0]));

  for (size_t side = 0; side < axes.size(); ++side) {
    if (ranges[side] != "auto") parse_range(ranges[side], *axes[side]);
  }
  if (!has_automatic_range(options)) return binning;
  const std::array<Extent, 2> extents = find_extents(source);
  for (size_t side = 0; side < axes.size(); ++side) {
    if (ranges[side] != "auto") continue;
    extents[side].set_range(*axes[side]);
    refuse_if_unusable(*axes[side], extents[side], source.label(side));
    print_note(concat(source.label(side), ": the range is ", shortest_text(axes[side]->low), ":",
                      shortest_text(axes[side]->high)));
  }
  return binning;
}

}  // namespace cudalabs::histogram
