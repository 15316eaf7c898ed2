// The rungs below opt_mode. All give its result.
#pragma once

#include "mode/opt_mode.h"

namespace cudalabs::mode {

using Kernel = decltype(opt_mode);

Kernel thrust_mode;  // It allocates for itself.

// These take opt_mode's workspace.
Kernel longest_run;
Kernel half_sort;

}  // namespace cudalabs::mode
