// Among sorted values, the mode is the longest run.
#pragma once

#include "mode/library/mode_call.cuh"

namespace cudalabs::mode {

// Leaves it in the call's result, or gives up if the values are not in that order after all.
template <class Value>
cudaError_t find_longest_run(const ModeCall<Value> &call, const Value *sorted, bool descending);

// The same on the call's own values.
template <class Value>
cudaError_t try_runs(ModeCall<Value> &call, bool descending, MethodResult &result);

}  // namespace cudalabs::mode
