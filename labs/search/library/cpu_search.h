// Finding a keyword on the CPU's cores and vector units.
#pragma once

#include "common/include/cudalabs/keyword.h"

// As opt_search, on host memory, and as linear.
void cpu_search(const uint8_t *text, size_t size, Keyword keyword, Matches matches);
