// The functions that the driver supplies to a kernel: printf, assert, malloc and free.
#pragma once

#include "simulator/instructions/families.h"

namespace cudalabs::sim {

// One thread's call. It returns the function's result.
using Builtin = uint64_t (*)(Warp &warp, unsigned lane, const uint64_t *arguments);

// Throws Unsupported for any other name.
Builtin builtin_named(std::string_view name);

}  // namespace cudalabs::sim
