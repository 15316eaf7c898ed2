// Seeded numbers that are not uniform, for the cases.
#pragma once

#include <cmath>
#include <numbers>

#include "common/random.h"

namespace cudalabs {

// Draws from 1 to `ranks`, where the chance of rank r falls as 1 / r.
inline auto zipf_ranks(uint32_t ranks) {
  return [span = std::log(2.0 * ranks + 1)](Random &random) {
    return static_cast<uint32_t>(std::exp(span * random.below(1 << 30) * 0x1p-30) + 1) / 2;
  };
}

// With a mean of 0 and a deviation of 1, by Box and Muller's method.
inline float normal(Random &random) {
  const auto fraction = [&] { return static_cast<float>(random.below(1U << 31) + 1) * 0x1p-31F; };
  const float radius = std::sqrt(-2 * std::log(fraction()));
  return radius * std::cos(2 * std::numbers::pi_v<float> * fraction());
}

}  // namespace cudalabs
