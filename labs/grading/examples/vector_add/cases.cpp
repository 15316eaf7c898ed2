#include "grading/exercise/exercise.h"

using namespace cudalabs;

static Inputs vectors_of(size_t size) {
  return [=](Random &random) -> Arguments {
    return {random_numbers<float>(size, -100, 100, random),
            random_numbers<float>(size, -100, 100, random), OutputArray<float>{"sum", {size}},
            size};
  };
}

Exercise cudalabs::this_exercise() {
  return {.tolerance = Tolerance{.relative = 1e-6, .absolute = 0},
          .cases = {{"empty", vectors_of(0)},
                    {"one", vectors_of(1)},
                    {"whole-blocks", vectors_of(1024)},
                    {"one-past-a-block", vectors_of(1025)},
                    {"many-blocks", vectors_of(100'003)}},
          .random_case = [](Random &random) { return vectors_of(random.size(18)); },
          .counted = vectors_of(1 << 18),
          .timed = vectors_of(1 << 25)};
}
