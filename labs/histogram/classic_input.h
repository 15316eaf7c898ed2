// The classic lab's input: a random walk over the bins.
#pragma once

#include "histogram/grid.h"
#include "ref_2dhisto.h"

namespace cudalabs::histogram {

struct BinLayout {
  int width = HISTO_WIDTH;
  int height = HISTO_HEIGHT;
  unsigned log = HISTO_LOG;
};

// The same IDs from the same seed as every copy of the classic lab.
Grid classic_input(size_t height, size_t width, int64_t seed, BinLayout bins = {});

}  // namespace cudalabs::histogram
