// A finished histogram, as the outputs need it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "histogram/library/even_bins.h"

namespace cudalabs::histogram {

struct ResultAxis {
  size_t bins = 1;
  std::optional<EvenBins> ranged;  // Otherwise the samples were IDs.
  std::string label;

  // The value at which a bin starts.
  double edge(size_t bin) const { return ranged ? ranged->edge(bin) : static_cast<double>(bin); }
};

struct Result {
  ResultAxis rows, columns;
  bool is_2d = false;
  bool exact = false;
  bool shows_edges = false;
  std::vector<uint64_t> counts;
  Rejected rejected{};

  uint64_t at(size_t row, size_t column) const { return counts[row * columns.bins + column]; }
};

}  // namespace cudalabs::histogram
