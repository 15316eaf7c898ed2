// The scalar reference for histograms of any size.
#pragma once

#include "common/include/cudalabs/array_histogram.h"

namespace cudalabs::histogram {

void ref_histogram(const Arrays &arrays, const Totals &totals);

}  // namespace cudalabs::histogram
