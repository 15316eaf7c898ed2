// Finding the mode of a long input, by whichever method a sample of it suggests.
#pragma once

#include "mode/library/mode_call.cuh"

namespace cudalabs::mode {

// The half sort's groups take time, however small they are.
constexpr size_t worth_half_sort = 40'000'000;

// Tests lower `least_half_sorted`, to reach that method with short inputs.
template <class Value>
cudaError_t by_sample(ModeCall<Value> &call, ModeOf<Value> *mode,
                      size_t least_half_sorted = worth_half_sort);

}  // namespace cudalabs::mode
