// The scalar reference: what every faster search must equal.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/include/cudalabs/keyword.h"

// Finds every place where the keyword starts, overlapping matches included.
void ref_search(const uint8_t *text, size_t size, cudalabs::Keyword keyword,
                cudalabs::Matches matches);
