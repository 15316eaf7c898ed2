#include "histogram/tool/picture.h"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "common/arithmetic.h"
#include "common/errors.h"

namespace cudalabs::histogram {

Picture::Picture(const Result &result, size_t max_rows, size_t max_columns, bool logarithmic)
    : row_bins_(ceil_div(result.rows.bins, max_rows)),
      column_bins_(ceil_div(result.columns.bins, max_columns)),
      rows_(ceil_div(result.rows.bins, row_bins_)),
      columns_(ceil_div(result.columns.bins, column_bins_)),
      logarithmic_(logarithmic),
      is_clipped_(!result.exact && std::ranges::count(result.counts, UINT8_MAX) > 0),
      cells_(rows_ * columns_) {
  for (size_t row = 0; row < result.rows.bins; ++row) {
    for (size_t column = 0; column < result.columns.bins; ++column) {
      uint64_t &cell = cells_[row / row_bins_ * columns_ + column / column_bins_];
      cell += result.at(row, column);
      greatest_ = std::max(greatest_, cell);
    }
  }
}

// The logarithmic scale starts at a half, so that a count of 1 shows.
double Picture::strength(double count) const {
  if (count == 0) return 0;
  return logarithmic_ ? std::log(2 * count) / std::log(2.0 * greatest_) : count / greatest_;
}

std::vector<double> Picture::count_ticks() const {
  if (!logarithmic_) return round_ticks(0, greatest_, 1);
  std::vector<double> ticks;
  for (uint64_t tick = 1; tick <= greatest_; tick *= 10) ticks.push_back(tick);
  return ticks;
}

std::string Picture::legend() const {
  const size_t bins = row_bins_ * column_bins_;
  return concat("count", bins > 1 ? concat(" in ", bins, " bins") : "",
                logarithmic_ ? ", logarithmic" : "",
                is_clipped_ ? ", bins stop at 255 without --exact" : "");
}

std::vector<double> round_ticks(double low, double high, double finest) {
  const double least_step = std::max((high - low) / 7, finest);
  const double decade = std::pow(10, std::floor(std::log10(least_step)));
  double step = 10 * decade;
  for (const double multiple : {5, 2, 1}) {
    if (multiple * decade >= least_step) step = multiple * decade;
  }
  std::vector<double> ticks;
  for (int i = 0; i < 9; ++i) {
    const double tick = (std::ceil(low / step - 1e-9) + i) * step;
    if (tick <= high + step * 1e-9) ticks.push_back(tick);
  }
  return ticks;
}

std::string tick_text(double value, double step) {
  if (std::fabs(value) < step * 1e-6) return "0";
  if (value == std::trunc(value) && std::fabs(value) < 1e9)
    return concat(static_cast<int64_t>(value));
  const int digits = static_cast<int>(std::log10(std::fabs(value) / step)) + 3;
  return concat(std::setprecision(std::clamp(digits, 3, 17)), value);
}

}  // namespace cudalabs::histogram
