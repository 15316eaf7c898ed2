// What the cases.cpp of a course's own exercise is written with. It defines this_exercise().
#pragma once

#include "common/harness/exercise.h"

namespace cudalabs {

Exercise this_exercise();

// Evenly spread from `low` to `high`. Of integers, both ends are included.
template <class T>
std::vector<T> random_numbers(size_t count, T low, T high, Random &random) {
  std::vector<T> numbers(count);
  for_each_seeded_block(count, random, [&](size_t begin, size_t end, Random &its) {
    for (size_t i = begin; i < end; ++i) {
      if constexpr (std::is_floating_point_v<T>) {
        numbers[i] = low + (high - low) * static_cast<T>((its.next() >> 11) * 0x1p-53);
      } else {
        const uint64_t choices = uint64_t(high) - uint64_t(low) + 1;
        numbers[i] = uint64_t(low) + (choices == 0 ? its.next() : its.next() % choices);
      }
    }
  });
  return numbers;
}

}  // namespace cudalabs
