// Finding the mode of any values, by bringing equal ones together. Both leave it in
// MethodResult::best.
#pragma once

#include "mode/library/mode_call.cuh"

namespace cudalabs::mode {

size_t sorting_bytes(size_t size);

cudaError_t by_full_sort(ModeCall &call);

// Sorts by the low 16 bits alone, and then counts (groups.cuh).
cudaError_t by_half_sort(ModeCall &call);

}  // namespace cudalabs::mode
