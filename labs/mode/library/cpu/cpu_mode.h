// The most frequent value, and every value's count, on the CPU's cores.
#pragma once

#include "mode/library/ordinals.h"

// Gives the same result as ref_mode, for int32_t or int64_t.
template <class Value>
cudalabs::mode::ModeOf<Value> cpu_mode(const Value *values, size_t size);

namespace cudalabs::mode {

// As host_array_mode and host_unique_counts, for valid arguments.
void cpu_modes(const View &view, ValueCounts modes, Nans nans);
void cpu_unique_counts(const View &view, const MakeRoom &make_room);

}  // namespace cudalabs::mode
