// The mode lab as the harness sees it.
#pragma once

#include "common/harness/exercise.h"
#include "mode/tool/calls.h"

namespace cudalabs::mode {

// `draw` is shared by threads.
Values draw_values(size_t size, Random &random, const std::function<int32_t(Random &)> &draw);

// Close counts of a random number of keys, which are side by side or far apart.
Values close_counts(size_t size, Random &random);

template <class Result = Mode>
Arguments arguments_of(auto values) {
  const size_t size = values.size();
  return {std::move(values), size, OutputArray<Result>{"mode", {}}};
}
template <class Result>
Fault find_wrong_mode(const Arguments &of, Bytes output) {
  return compare_modes(view_as<Result>(output)[0], view_as<Result>(of.gold)[0]);
}
Rules rules();
Exercise this_exercise();
Lab handout_lab();  // With only `opt` and the floor.
Lab lab();          // With every variant, and with `run`.

}  // namespace cudalabs::mode
