#include "grading/exercise/exercise.h"

using namespace cudalabs;

static Inputs values_of(size_t size, uint32_t largest = 1000) {
  return [=](Random &random) -> Arguments {
    return {random_numbers<uint32_t>(size, 1, largest, random),
            OutputArray<uint32_t>{"offsets", {size}}, OutputArray<uint32_t>{"total", {}}, size};
  };
}

Exercise cudalabs::this_exercise() {
  return {.cases = {{"empty", values_of(0)},
                    {"one", values_of(1)},
                    {"one-past-a-warp", values_of(33)},
                    {"one-past-a-block", values_of(1025)},
                    {"wrapping", values_of(5000, UINT32_MAX)},
                    {"more-sums-than-a-block", values_of(1024 * 1025 + 1), Size::full}},
          .random_case = [](Random &random) { return values_of(random.size(17)); },
          .counted = values_of(1 << 18),
          .timed = values_of(1 << 25)};
}
