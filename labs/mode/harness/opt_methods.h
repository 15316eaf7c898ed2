// opt_mode uses its half sort only on tens of millions of values. This uses it from 300,000 on, so
// that `check` and the sanitizers reach it too.
#pragma once

#include "mode/opt_mode.h"

namespace cudalabs::mode {

decltype(opt_mode) always_half_sort;  // It takes opt_mode's workspace.

}  // namespace cudalabs::mode
