// One side of a plot: its bins, gathered into cells, and where those lie.
#pragma once

#include "histogram/tool/cut.h"

namespace cudalabs::histogram {

class Ruler {
 public:
  Ruler(const Cut &of, size_t max_cells);

  size_t cells() const { return cells_; }
  size_t cell_bins() const { return cell_bins_; }  // The last cell may have fewer.
  size_t first_bin(size_t cell) const { return std::min(cell * cell_bins_, cut.bins()); }

  // Equal ratios are even too, on their logarithmic axis.
  bool is_even() const { return cut.spacing != Spacing::edges || cut.is_logarithmic; }
  // Where a cell starts, from 0 to 1.
  double start(size_t cell) const;

  struct Tick {
    double place;
    std::string text;
  };
  std::vector<Tick> ticks() const;
  std::string start_text(size_t cell) const;

  const Cut &cut;

 private:
  std::vector<Tick> logarithmic_ticks() const;

  size_t cell_bins_, cells_;
  // The ends. A bin that reaches infinity is drawn a tenth as wide as the rest.
  double low_, high_;
};

// How far `value` is along the way. The halves keep the differences finite.
inline double fraction(double value, double low, double high) {
  return (value / 2 - low / 2) / (high / 2 - low / 2);
}

// Round values from `low` to `high`, no closer than `finest`.
std::vector<double> round_ticks(double low, double high, double finest);
// Powers of ten from `low` to `high`, and not too many.
std::vector<double> decade_ticks(double low, double high);

// With enough digits to tell it from a value that is `step` away.
std::string tick_text(double value, double step);

}  // namespace cudalabs::histogram
