// The vendor's way, preallocated: CUB's sort, run lengths and arg-max. For fewer than 2^31 values.
#pragma once

#include "mode/opt_mode.h"
#include "mode/tool/sorted_runs.h"

namespace cudalabs::mode {

// Its workspace is that of sorted_runs.
decltype(opt_mode) cub_mode;

}  // namespace cudalabs::mode
