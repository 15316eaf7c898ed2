// The mode lab as the harness sees it.
#pragma once

#include "common/harness/lab.h"
#include "mode/opt_mode.h"
#include "mode/tool/compare_modes.h"

namespace cudalabs::mode {

// `draw` is shared by threads.
Values draw_values(size_t size, Random &random, const std::function<int32_t(Random &)> &draw);

// Close counts of a random number of keys, which are side by side or far apart.
Values close_counts(size_t size, Random &random);

// Without `gold`, it calls the reference.
Problem problem_of(Values values, std::optional<Mode> gold = {}, size_t misalignment = 0);

// `solve_timed` gives the answers of the timed cases, each of which takes the reference many
// seconds.
std::vector<Case> cases(decltype(ref_mode) *solve_timed);
Problem random_problem(Random &random);
Lab exercise();  // What a handout has: `opt`, the floor and the cases.
Lab lab();       // The exercise, with every other variant and with `run`.

// How the harness calls the lab's entry point, or another of its type.
inline Variant on_gpu(const char *name = "opt", decltype(opt_mode) *kernel = opt_mode,
                      size_t (*workspace_bytes)(size_t) = opt_mode_workspace_bytes) {
  const auto run = [=](const Call &call) {
    return kernel(static_cast<const int32_t *>(call.inputs[0]), call.sizes[0],
                  static_cast<Mode *>(call.output), call.workspace, call.workspace_bytes,
                  call.stream);
  };
  return {name, Backend::cuda, run, [=](const Sizes &sizes) { return workspace_bytes(sizes[0]); }};
}

}  // namespace cudalabs::mode
