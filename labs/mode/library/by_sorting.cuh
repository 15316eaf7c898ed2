// Finding the mode of any values, by bringing equal ones together. Each leaves it in the
// call's result.
#pragma once

#include "mode/library/mode_call.cuh"

namespace cudalabs::mode {

template <class Value>
size_t sorting_bytes(size_t size);

template <class Value>
cudaError_t by_full_sort(ModeCall<Value> &call);

// Sorts by the low 16 bits alone, and then counts (groups.cuh).
cudaError_t by_half_sort(ModeCall<int32_t> &call);

inline cudaError_t by_sorting(ModeCall<int32_t> &call, size_t least_half_sorted) {
  return call.size >= least_half_sorted ? by_half_sort(call) : by_full_sort(call);
}

// For values that use only so many `bits`, and lie in the workspace. They are overwritten.
cudaError_t sort_low_bits(const ModeCall<int64_t> &call, int bits);

}  // namespace cudalabs::mode
