// Among sorted values, the mode is the longest run.
#pragma once

#include "mode/library/mode_call.cuh"

namespace cudalabs::mode {

// Leaves it in MethodResult::best, or gives up if the values are not in that order after all.
cudaError_t find_longest_run(const ModeCall &call, const int32_t *sorted, bool descending);

// The same on the call's own values.
cudaError_t try_runs(ModeCall &call, bool descending, MethodResult &result);

}  // namespace cudalabs::mode
