// `charcount run`: lists the bytes or the characters of the user's files.
#pragma once

#include "common/cli/variant.h"

namespace cudalabs::charcount {

Tool tool();

}  // namespace cudalabs::charcount
