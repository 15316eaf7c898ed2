// Skewed random numbers, for the cases.
#pragma once

#include <cmath>

#include "common/random.h"

namespace cudalabs {

// From 1 to `ranks`, where the chance of rank r falls as 1 / r.
inline uint32_t zipf_rank(uint32_t ranks, Random &random) {
  return std::lround(std::exp(std::log(2.0 * ranks + 1) * random.below(1 << 30) * 0x1p-30) / 2);
}

}  // namespace cudalabs
