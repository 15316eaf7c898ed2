// The rungs below opt_charcount, and the vendor's histogram. All keep opt_charcount's contract.
#pragma once

#include "charcount/opt_charcount.h"
#include "charcount/ref_charcount.h"

namespace cudalabs::charcount {

using Kernel = decltype(opt_charcount);

// These need no workspace.
Kernel global_atomics;
Kernel shared_atomics;
Kernel wide_loads;

// Its counters are 32 bits wide, so it is right only below 2^32 bytes.
Kernel cub_charcount;
size_t cub_workspace_bytes();

}  // namespace cudalabs::charcount
