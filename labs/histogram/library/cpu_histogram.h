// Histograms of any size on the CPU's cores.
#pragma once

#include "common/include/cudalabs/general_histogram.h"

namespace cudalabs::histogram {

// As gpu_histogram, on host memory. Returns false, having done nothing, if find_flaw finds one.
bool cpu_histogram(const Samples &samples, const Binning &binning, const Counts &counts);

}  // namespace cudalabs::histogram
