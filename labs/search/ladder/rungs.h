// The rungs below opt_search, and the vendor's selection. All give opt_search's results, but on a
// repetitive text they take time in proportion to the text times the keyword.
#pragma once

#include "search/opt_search.h"

namespace cudalabs::search {

using Kernel = decltype(opt_search);

Kernel thread_per_place;
size_t thread_per_place_workspace_bytes(size_t size, size_t keyword_size);

// These two take opt_search's workspace.
Kernel ballot_masks;
Kernel register_filter;

Kernel cub_search;
size_t cub_workspace_bytes(size_t size, size_t keyword_size);

}  // namespace cudalabs::search
