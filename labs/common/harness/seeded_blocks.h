// Generates large seeded inputs on every core.
#pragma once

#include <algorithm>
#include <string>

#include "common/random.h"

namespace cudalabs {

// Calls `fill(begin, end, random)` on blocks that cover 0 to `size`. Each block has a generator of
// its own, so the result does not depend on the number of threads.
template <class Fill>
void for_each_seeded_block(size_t size, Random &random, const Fill &fill) {
  constexpr size_t block = 1 << 18;
  const auto seed = static_cast<int64_t>(random.next());
#pragma omp parallel for if (size > block)
  for (size_t begin = 0; begin < size; begin += block) {
    Random block_random(seed, std::to_string(begin));
    fill(begin, std::min(begin + block, size), block_random);
  }
}

}  // namespace cudalabs
