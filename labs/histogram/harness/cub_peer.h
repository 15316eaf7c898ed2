// The vendor's way: CUB's even histogram, and then a kernel that clamps or widens its counts.
#pragma once

#include "common/include/cudalabs/general_histogram.h"

namespace cudalabs::histogram {

// As gpu_histogram, for fewer than 2^32 valid uint32_t IDs, and without accumulating.
decltype(gpu_histogram) cub_histogram;
size_t cub_workspace_bytes(size_t bins, size_t samples);

}  // namespace cudalabs::histogram
