// Finding the mode of any values, by bringing equal ones together. Both leave it in Findings::best.
#pragma once

#include "mode/job.cuh"

namespace cudalabs::mode {

size_t sorting_bytes(size_t size);

cudaError_t by_full_sort(const Job &job);

// Sorts by the low 16 bits alone, and counts each group's high 16 bits in shared memory. If a group
// is too large for that, the sort simply goes on with the high bits, and nothing has been wasted.
cudaError_t by_half_sort(const Job &job);

}  // namespace cudalabs::mode
