// `matmul run`: multiplies the matrices in two files.
#pragma once

#include "common/cli/variant.h"

namespace cudalabs::matmul {

Tool tool();

}  // namespace cudalabs::matmul
