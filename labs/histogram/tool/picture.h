// A histogram made coarse enough to draw: neighbouring bins are summed into cells.
#pragma once

#include "histogram/tool/result.h"
#include "histogram/tool/ruler.h"

namespace cudalabs::histogram {

class Picture {
 public:
  Picture(const Result &result, size_t max_rows, size_t max_columns, bool logarithmic);

  // Of a density, the mean.
  double at(size_t row, size_t column) const { return cells_[row * columns.cells() + column]; }
  double least() const { return least_; }  // At most 0.
  double greatest() const { return greatest_; }
  std::string text(double value) const;

  // Zero and NaN are not, nor is anything below zero on a logarithmic scale.
  bool is_drawn(double value) const { return value > 0 || (value < 0 && !logarithmic_); }
  // From 0 for the least to 1 for the greatest. What is not drawn has the strength of zero.
  double strength(double value) const;
  // Round values to label.
  std::vector<Ruler::Tick> ticks() const;
  // What a cell's number means, as in "count in 4 bins, logarithmic".
  std::string legend() const;

  Ruler rows, columns;

 private:
  const Result &result_;
  bool logarithmic_, is_whole_;
  std::vector<double> cells_;
  double least_ = 0, least_positive_ = 1, greatest_ = 0;
};

}  // namespace cudalabs::histogram
