// The scalar reference for int64.
#pragma once

#include "common/include/cudalabs/mode.h"

cudalabs::ModeI64 ref_mode_i64(const int64_t *values, size_t size);
