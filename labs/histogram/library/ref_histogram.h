// The scalar reference for histograms of any size.
#pragma once

#include "common/include/cudalabs/general_histogram.h"

namespace cudalabs::histogram {

void ref_histogram(const Samples &samples, const Binning &binning, const Counts &counts);

}  // namespace cudalabs::histogram
