// The scalar reference for histograms of any size.
#pragma once

#include "histogram/engine/job.h"

namespace cudalabs::histogram {

void ref_histogram(const Samples &samples, const Binning &binning, const Counts &counts);

}  // namespace cudalabs::histogram
