#include "grading/exercise/exercise.h"
#include "ref_blur.h"

using namespace cudalabs;

// The filter is not symmetric, so a kernel that flips or transposes it fails.
static Inputs image_of(size_t height, size_t width) {
  return [=](Random &random) -> Arguments {
    return {random_numbers<float>(height * width, 0, 255, random),
            random_numbers<float>(size_t{filter_side} * filter_side, 0, 0.08F, random),
            OutputArray<float>{"blurred", {height, width}}, height, width};
  };
}

Exercise cudalabs::this_exercise() {
  return {.tolerance = Tolerance{.relative = 1e-5, .absolute = 1e-5},
          .cases = {{"one-pixel", image_of(1, 1)},
                    {"smaller-than-the-filter", image_of(3, 2)},
                    {"one-row", image_of(1, 200)},
                    {"one-column", image_of(200, 1)},
                    {"whole-tiles", image_of(64, 96)},
                    {"one-past-a-tile", image_of(65, 33)}},
          .random_case =
              [](Random &random) {
                const size_t height = 1 + random.size(8);
                return image_of(height, 1 + random.size(8));
              },
          .counted = image_of(256, 256),
          .timed = image_of(4096, 4096)};
}
