// The rungs below opt_matmul. All give its results.
#pragma once

#include "matmul/opt_matmul.h"

namespace cudalabs::matmul {

using Kernel = decltype(opt_matmul);

// These need no workspace.
Kernel naive;
Kernel tiled;
Kernel register_tiles;

Kernel digits_mma;
Kernel digits_wgmma;
size_t digit_workspace_bytes(size_t m, size_t n, size_t k);

}  // namespace cudalabs::matmul
