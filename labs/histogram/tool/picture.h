// A histogram made coarse enough to draw: neighbouring bins are summed into cells.
#pragma once

#include "histogram/tool/result.h"

namespace cudalabs::histogram {

class Picture {
 public:
  Picture(const Result &result, size_t max_rows, size_t max_columns, bool logarithmic);

  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }
  size_t row_bins() const { return row_bins_; }  // In one cell.
  size_t column_bins() const { return column_bins_; }

  uint64_t at(size_t row, size_t column) const { return cells_[row * columns_ + column]; }
  uint64_t greatest() const { return greatest_; }

  // From 0 for no count to 1 for the greatest.
  double strength(double count) const;
  // Round counts to label, from 0 or 1 up to the greatest.
  std::vector<double> count_ticks() const;
  // What a cell's number means, as in "count in 4 bins, logarithmic".
  std::string legend() const;

 private:
  size_t row_bins_, column_bins_;
  size_t rows_, columns_;
  bool logarithmic_;
  bool is_clipped_;
  std::vector<uint64_t> cells_;
  uint64_t greatest_ = 1;
};

// Round values from `low` to `high`, no closer than `finest`.
std::vector<double> round_ticks(double low, double high, double finest);

// With enough digits to tell it from a value that is `step` away.
std::string tick_text(double value, double step);

}  // namespace cudalabs::histogram
