// The classic lab's input: a random walk over the bins.
#pragma once

#include "histogram/grid.h"

namespace cudalabs::histogram {

// The same IDs from the same seed as every copy of the classic lab.
Grid classic_input(size_t height, size_t width, int64_t seed);

}  // namespace cudalabs::histogram
