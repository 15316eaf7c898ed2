// `histogram run`: reads the user's files, counts them, and writes the result.
#pragma once

#include "common/cli/variant.h"

namespace cudalabs::histogram {

Tool tool();

}  // namespace cudalabs::histogram
