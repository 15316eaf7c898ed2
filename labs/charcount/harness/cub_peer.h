// The vendor's way: CUB's even histogram, which is fastest with 32-bit counters, then a widening.
#pragma once

#include "charcount/opt_charcount.h"

namespace cudalabs::charcount {

// It is right only below 2^32 bytes.
decltype(opt_charcount) cub_charcount;
size_t cub_workspace_bytes();

}  // namespace cudalabs::charcount
