#include "histogram/tool/ruler.h"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "common/arithmetic.h"
#include "common/errors.h"

namespace cudalabs::histogram {

Ruler::Ruler(const Cut &of, size_t max_cells)
    : cut(of),
      cell_bins_(ceil_div(of.bins(), max_cells)),
      cells_(ceil_div(of.bins(), cell_bins_)),
      low_(of.edge(0)),
      high_(of.edge(of.bins())) {
  const bool is_open_below = std::isinf(low_), is_open_above = std::isinf(high_);
  if (is_open_below) low_ = of.edge(1);
  if (is_open_above) high_ = of.edge(of.bins() - 1);
  if (low_ > high_) low_ = high_ = 0;
  const double margin = high_ > low_ ? high_ / 10 - low_ / 10 : std::max(std::fabs(low_), 1.0);
  if (is_open_below) low_ -= margin;
  if (is_open_above) high_ += margin;
}

double Ruler::start(size_t cell) const {
  const size_t bin = first_bin(cell);
  const double place = fraction(cut.edge(bin), low_, high_);
  if (is_even() || std::isnan(place)) return static_cast<double>(bin) / cut.axis.bins;
  return std::clamp(place, 0.0, 1.0);
}

// An ID is labelled at the middle of its bin, and a real number where it lies.
std::vector<Ruler::Tick> Ruler::ticks() const {
  if (cut.is_logarithmic) return logarithmic_ticks();
  const double id_width = cut.spacing == Spacing::ids ? 1 : 0;
  std::vector<Tick> ticks;
  for (const double tick : round_ticks(low_, high_ - id_width, id_width))
    ticks.push_back(
        {fraction(tick + id_width / 2, low_, high_), tick_text(tick, high_ / 10 - low_ / 10)});
  return ticks;
}

std::vector<Ruler::Tick> Ruler::logarithmic_ticks() const {
  std::vector<double> values = decade_ticks(low_, high_);
  if (values.size() < 2) values = round_ticks(low_, high_, 0);
  std::vector<Tick> ticks;
  ticks.reserve(values.size());
  for (const double tick : values) {
    ticks.push_back({fraction(std::log(tick), std::log(low_), std::log(high_)),
                     tick_text(tick, std::min(tick, (high_ - low_) / 10))});
  }
  return ticks;
}

std::string Ruler::start_text(size_t cell) const {
  const size_t bin = first_bin(cell);
  if (!is_even())
    return cut.edge_text(bin).size() <= 11 ? cut.edge_text(bin) : concat(cut.edge(bin));
  const size_t below = cut.is_logarithmic ? std::max<size_t>(bin, 1) - 1 : 0;
  return tick_text(cut.edge(bin), cut.edge(below + 1) - cut.edge(below));
}

std::vector<double> round_ticks(double low, double high, double finest) {
  const double least_step = std::max((high / 2 - low / 2) / 3.5, finest);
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

std::vector<double> decade_ticks(double low, double high) {
  const auto first = static_cast<int>(std::ceil(std::log10(low)));
  const auto last = static_cast<int>(std::floor(std::log10(high)));
  std::vector<double> ticks;
  for (int power = first; power <= last; power += 1 + (last - first) / 12)
    ticks.push_back(std::pow(10, power));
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
