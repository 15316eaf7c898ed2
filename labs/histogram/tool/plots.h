// Draws a histogram: bars for one dimension, and a heat map for two, with row 0 at the bottom.
#pragma once

#include <string>

#include "histogram/tool/result.h"

namespace cudalabs::histogram {

std::string svg_plot(const Result &result, bool logarithmic);
std::string terminal_plot(const Result &result, bool logarithmic);

}  // namespace cudalabs::histogram
