// The histogram on the CPU's cores.
#pragma once

#include "common/include/cudalabs/array_histogram.h"

namespace cudalabs::histogram {

// As gpu_array_histogram, on host memory. The arguments must pass find_array_flaw.
void cpu_histogram(const Arrays &arrays, const Totals &totals);

}  // namespace cudalabs::histogram
