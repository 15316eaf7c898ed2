// Finding many keywords on the CPU's cores and vector units.
#pragma once

#include "common/include/cudalabs/keyword_set.h"

namespace cudalabs::search {

// As gpu_search_many, on host memory, and as linear.
void cpu_search_many(const uint8_t *text, size_t size, const KeywordSet &set,
                     KeywordMatches matches);

}  // namespace cudalabs::search
