// The range that --range auto stands for.
#pragma once

#include <array>
#include <cmath>

#include "histogram/tool/sample_source.h"

namespace cudalabs::histogram {

// Of the finite samples of one side.
struct Extent {
  double low = INFINITY;
  double least_positive = INFINITY;
  double high = -INFINITY;
  bool is_float = false;
};

// Reads `source` to its end.
std::array<Extent, 2> find_extents(SampleSource &source);

// A note says what the range is.
void set_range(Cut &cut, const Extent &extent);

}  // namespace cudalabs::histogram
