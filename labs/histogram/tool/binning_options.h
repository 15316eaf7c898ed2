// Turns --bins and --range into a Binning.
#pragma once

#include "histogram/tool/sample_source.h"

namespace cudalabs::histogram {

bool has_automatic_range(const Options &options);

// An automatic range reads `source` to its end.
Binning choose_binning(const Options &options, SampleSource &source);

}  // namespace cudalabs::histogram
