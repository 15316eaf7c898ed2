// Inputs that are made, and outputs that are compared, on the GPU: gigabytes in milliseconds.
#pragma once

#include <cstdint>

#include "common/gpu/resources.h"

namespace cudalabs::sweep {

// Words from 0 to `range` - 1, times `stride`. With `skewed`, they follow Zipf's law.
Memory random_words(size_t count, uint64_t range, uint32_t stride = 1, bool skewed = false);

// Random letters, with the first 64 bytes again every 7,700.
Memory random_letters(size_t count);

bool are_equal(const Memory &one, const Memory &other, size_t bytes);

}  // namespace cudalabs::sweep
