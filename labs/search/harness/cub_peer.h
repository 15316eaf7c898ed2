// The vendor's way: one selection over all places, whose test compares the keyword.
#pragma once

#include "search/opt_search.h"

namespace cudalabs::search {

decltype(opt_search) cub_search;
size_t cub_workspace_bytes(size_t size, size_t keyword_size);

}  // namespace cudalabs::search
