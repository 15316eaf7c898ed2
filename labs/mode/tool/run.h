// `mode run`: the most frequent value of the user's file, or a list of values with their counts.
#pragma once

#include "common/cli/variant.h"

namespace cudalabs::mode {

Tool tool();

}  // namespace cudalabs::mode
