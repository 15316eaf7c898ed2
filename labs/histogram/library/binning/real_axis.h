// Finds a real sample's bin, among bins of equal width. The result is exactly NumPy's, though the
// arithmetic is in the sample's own precision.
//
// Scaling a sample gives its position, as a fixed-point number whose whole part is the bin.
// Rounding errors, both ours and those in NumPy's edges, can move a position slightly. The
// constructor works out a margin that bounds their sum. Only a sample within that margin of an edge
// has to be compared with the edge itself.
#pragma once

#include <bit>
#include <cmath>
#include <limits>

#include "common/gpu/counting/binner.h"
#include "histogram/library/binning/even_bins.h"

namespace cudalabs::histogram {

// A result below `bins` is a bin. `bins` means out of range, and `bins + 1` means NaN.
template <class Real>
class RealAxis {
 public:
  // `round_to_float` is as for EvenBins.
  RealAxis(const Axis &axis, bool round_to_float)
      : exact_(axis, round_to_float),
        bins_(axis.bins),
        shift_(30 - std::bit_width(axis.bins)),
        fraction_mask_((1U << shift_) - 1),
        near_width_(1U << shift_) {
    const double unit = near_width_, range = axis.high - axis.low;
    const double scale = axis.bins / range * unit;
    const double magnitude =
        std::max<double>({std::fabs(axis.low), std::fabs(axis.high), Limits::min()});
    if (!(magnitude < Limits::max() / 4 && scale < Limits::max() && scale > Limits::min())) return;

    // The errors are measured in bins. Rounding a value as large as the range's ends moves it by up
    // to `far` times the relative error. For a value as large as the range's width, the factor is
    // `bins`.
    const double bins = axis.bins, far = magnitude / range * bins;
    const auto rounding = [](bool is_float) { return is_float ? 0x1p-24 : 0x1p-53; };
    const double error = rounding(std::is_same_v<Real, float>) * (far + 4 * bins) +
                         rounding(round_to_float || axis.float_range) * 2 * far +
                         rounding(axis.float_range) * 3 * bins;
    const double margin = std::ceil(1.1 * error * unit) + 1;
    if (2 * margin >= unit) return;  // Every sample is near an edge, and may be near several.
    low_ = static_cast<Real>(axis.low);
    scale_ = static_cast<Real>(scale);
    margin_ = static_cast<Real>(margin);
    near_width_ = static_cast<uint32_t>(2 * margin);
  }

  HOST_DEVICE uint32_t bins() const { return bins_; }
  HOST_DEVICE double edge(uint32_t index) const { return exact_.edge(index); }

  // Returns the bin, or `unsure` near an edge. This has no branch, so it vectorizes on a CPU.
  HOST_DEVICE uint32_t guess(Real value) const {
    const int32_t position = position_of(value);
    return is_near_edge(position) ? unsure : std::min<uint32_t>(position >> shift_, bins());
  }

  HOST_DEVICE uint32_t bin(Real value) const {
    const int32_t position = position_of(value);
    const int32_t whole = position >> shift_;
    if (!is_near_edge(position)) [[likely]]
      return std::min<uint32_t>(whole, bins());
    if (value != value) return bins_ + 1;  // NOLINT(misc-redundant-expression)
    if (table_size() == 0) return exact_bin(exact_, bins_, value);
    const uint32_t near = nearest_edge(whole);
    const bool is_lower = starts_ != nullptr ? value < starts_[near] : is_below(value, near);
    return std::min(is_lower ? near - 1 : near, bins());
  }

  // The same, once there is a table. It is short enough to need no branch, so it is as fast when
  // many samples lie on an edge, as zeros and whole numbers often do.
  HOST_DEVICE uint32_t look_up(Real value) const {
    const int32_t position = position_of(value);
    uint32_t slot = position >> shift_;
    if (is_near_edge(position)) {
      slot = nearest_edge(position >> shift_);
      slot -= value >= starts_[slot] ? 0 : 1;
    }
    return slot_of(value, slot);
  }

#ifdef __CUDACC__
  // The same for several samples. Usually none is near an edge, and one branch then skips the
  // table. Otherwise each is looked up. That needs position_of to saturate, as it does only on a
  // GPU.
  template <size_t Count>
  __device__ void look_up(const Real (&values)[Count], uint32_t (&slots)[Count]) const {
    bool any_is_near = false;
    for (size_t i = 0; i < Count; ++i) {
      const int32_t position = position_of(values[i]);
      any_is_near |= is_near_edge(position);
      slots[i] = std::min<uint32_t>(position >> shift_, bins());
    }
    if (!any_is_near) [[likely]]
      return;
    for (size_t i = 0; i < Count; ++i) {
      const uint32_t edge = nearest_edge(position_of(values[i]) >> shift_);
      slots[i] = slot_of(values[i], edge - (values[i] >= starts_[edge] ? 0 : 1));
    }
  }
#endif

  // An optional table lets `bin` work without doubles. It holds the least Real in each bin, and
  // then the least Real beyond the last bin. The size is zero if the bins are too narrow for that.
  HOST_DEVICE uint32_t table_size() const { return near_width_ <= fraction_mask_ ? bins_ + 1 : 0; }

  // Each of `threads` threads calls this, and fills its part. The table must have a size.
  HOST_DEVICE void make_table(Real *starts, unsigned thread, unsigned threads) {
    for (uint32_t i = thread; i < table_size(); i += threads) {
      const auto nearest = static_cast<Real>(edge(i));
      starts[i] = is_below(nearest, i) ? std::nextafter(nearest, Limits::infinity()) : nearest;
    }
    starts_ = starts;
  }

 private:
  using Limits = std::numeric_limits<Real>;

  // The margin is added, so a sample on either side of an edge gets a small fractional part. NaN
  // gets the position 0, so it counts as near an edge too.
  HOST_DEVICE int32_t position_of(Real value) const {
    const Real position = (value - low_) * scale_ + margin_;
#ifdef __CUDA_ARCH__
    return static_cast<int32_t>(position);  // A GPU saturates, and turns NaN into 0.
#else
    const Real beyond = std::isnan(position) ? 0 : -1;
    return static_cast<int32_t>(std::fabs(position) < Real{0x1p31} ? position : beyond);
#endif
  }

  HOST_DEVICE bool is_near_edge(int32_t position) const {
    return (position & fraction_mask_) < near_width_;
  }

  HOST_DEVICE uint32_t nearest_edge(int32_t whole) const {
    return std::min<uint32_t>(std::max(whole, 0), bins());
  }

  HOST_DEVICE uint32_t slot_of(Real value, uint32_t bin) const {
    return std::min(bin, bins()) + (value != value ? 1 : 0);  // NOLINT(misc-redundant-expression)
  }

  // The last bin holds its upper edge too.
  HOST_DEVICE bool is_below(Real value, uint32_t index) const {
    return index < bins_ ? value < edge(index) : value <= edge(index);
  }

  // For bins that are barely wider than the rounding error. It is not inlined, because it is long
  // and rare.
  [[gnu::noinline]] HOST_DEVICE static uint32_t exact_bin(EvenBins exact, uint32_t bins,
                                                          Real value) {
    return exact.contains(value) ? exact.bin(value) : bins;
  }

  EvenBins exact_;
  uint32_t bins_, shift_, fraction_mask_, near_width_;
  Real low_ = 0, scale_ = 0, margin_ = 0;
  const Real *starts_ = nullptr;
};

}  // namespace cudalabs::histogram
