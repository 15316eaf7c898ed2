#include "histogram/library/reference/ref_histogram.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/numbers/plain_access.h"
#include "histogram/library/job.h"

namespace cudalabs::histogram {
namespace {

template <class Real>
std::vector<double> linspace(Real low, Real high, uint32_t bins) {
  const Real step = (high - low) / static_cast<Real>(bins);
  std::vector<double> edges(bins + 1, high);
  for (uint32_t i = 0; i < bins; ++i) edges[i] = static_cast<Real>(i) * step + low;
  return edges;
}

std::vector<double> even_edges(const Axis &axis, bool round_to_float) {
  std::vector<double> edges = axis.float_range ? linspace<float>(axis.low, axis.high, axis.bins)
                                               : linspace(axis.low, axis.high, axis.bins);
  if (!round_to_float) return edges;
  const std::vector<float> narrow(edges.begin(), edges.end());
  return {narrow.begin(), narrow.end()};
}

// The edges are kept as long double, which holds every double and every 64-bit integer exactly.
class RefDimension {
 public:
  RefDimension(const Dimension &of, bool is_joint) : of_(of) {
    if (of.spacing == Spacing::even) {
      const std::vector<double> even = even_edges(of.axis, has_float_edges(of, is_joint));
      edges_.assign(even.begin(), even.end());
      edges_are_floats_ = has_float_edges(of, is_joint) || of.axis.float_range;
    } else if (of.spacing == Spacing::edges) {
      for (size_t i = 0; i <= of.axis.bins; ++i)
        edges_.push_back(number_at<long double>(of.edges, {}, i));
      edges_are_floats_ = !is_integer(of.edges.type) && of.edges.type != NumberType::f64;
      is_exact_ = is_integer(of.samples.type) && is_integer(of.edges.type);
    }
    rounded_.assign(edges_.begin(), edges_.end());
  }

  std::optional<size_t> bin(long double value) const {
    if (of_.spacing != Spacing::ids)
      return is_exact_ ? bin_among(edges_, value) : bin_among(rounded_, static_cast<double>(value));
    if (value < 0 || value >= of_.axis.bins) return std::nullopt;
    return static_cast<double>(value);
  }

  double width(size_t bin) const {
    if (of_.spacing == Spacing::ids) return 1;
    const bool are_integers = of_.spacing == Spacing::edges && is_integer(of_.edges.type);
    if (are_integers) return static_cast<double>(edges_[bin + 1] - edges_[bin]);
    const double difference = rounded_[bin + 1] - rounded_[bin];
    return edges_are_floats_ ? static_cast<float>(difference) : difference;
  }

 private:
  template <class Real>
  static std::optional<size_t> bin_among(const std::vector<Real> &edges, Real value) {
    if (value < edges.front() || value > edges.back()) return std::nullopt;
    return std::upper_bound(edges.begin(), edges.end() - 1, value) - edges.begin() - 1;
  }

  Dimension of_;
  std::vector<long double> edges_;
  std::vector<double> rounded_;
  bool edges_are_floats_ = false, is_exact_ = false;
};

// The row's sample and the column's. A histogram of one dimension has one row.
std::pair<long double, long double> pair_at(const Arrays &arrays, const Shape &shape,
                                            size_t index) {
  const auto column = number_at<long double>(arrays.columns.samples, shape, index);
  if (arrays.row_shift) {
    const auto packed = static_cast<uint32_t>(column);
    return {packed >> *arrays.row_shift, packed % (1U << *arrays.row_shift)};
  }
  return {arrays.rows ? number_at<long double>(arrays.rows->samples, shape, index) : 0, column};
}

template <class Total>
void add_up(const Arrays &arrays, const Totals &totals, Total *all_bins) {
  const Shape shape = shape_of(arrays);
  Rejected unwanted{};
  Rejected &rejected = totals.rejected != nullptr ? *totals.rejected : unwanted;
  if (!totals.accumulate) {
    rejected = {};
    std::fill_n(all_bins, shape.series() * arrays.bins(), 0);
  }
  const RefDimension columns(arrays.columns, arrays.rows.has_value());
  const RefDimension rows(arrays.rows.value_or(Dimension()), true);
  const size_t row_length = arrays.columns.axis.bins, length = shape.series_length();

  for (size_t series = 0; series < shape.series(); ++series) {
    Total *bins = all_bins + series * arrays.bins();
    for (size_t i = series * length; i < (series + 1) * length; ++i) {
      const auto [y, x] = pair_at(arrays, shape, i);
      if (std::isnan(y) || std::isnan(x)) {
        ++rejected.not_a_number;
        continue;
      }
      const std::optional<size_t> row = rows.bin(y), column = columns.bin(x);
      if (!row || !column) {
        ++rejected.out_of_range;
        continue;
      }
      using Sum = std::conditional_t<std::is_integral_v<Total>, uint64_t, double>;  // It may wrap.
      Total &total = bins[*row * row_length + *column];
      if (totals.saturating != nullptr && total == UINT8_MAX) continue;
      total = static_cast<Sum>(total) +
              (arrays.weights ? number_at<Sum>(*arrays.weights, shape, i) : 1);
    }

    if (totals.density == nullptr) continue;
    const double sum = std::accumulate(bins, bins + arrays.bins(), 0.0L);
    for (size_t i = 0; i < arrays.bins(); ++i) {
      totals.density[series * arrays.bins() + i] =
          bins[i] / rows.width(i / row_length) / columns.width(i % row_length) / sum;
    }
  }
}

}  // namespace

void ref_histogram(const Arrays &arrays, const Totals &totals) {
  with_totals(totals, [&](auto *bins) { add_up(arrays, totals, bins); });
}

}  // namespace cudalabs::histogram
