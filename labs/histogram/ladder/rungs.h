// The rungs below opt_2dhisto. All keep opt_2dhisto's contract.
#pragma once

#include "opt_2dhisto.h"
#include "ref_2dhisto.h"

// Rungs 2 to 4 keep every bin in shared memory, and are left out when there are too many.
#define BINS_FIT_A_BLOCK (HISTO_HEIGHT * HISTO_WIDTH <= 8192)

namespace cudalabs::histogram {

using Kernel = decltype(opt_2dhisto);

Kernel global_atomics;
Kernel shared_atomics;
Kernel wide_loads;
Kernel one_launch;  // Its workspace is prepared by clear_totals.

// The rungs' workspace: counters that are too wide to roll over, and are clamped at the end.
struct Totals {
  static constexpr unsigned bins = HISTO_HEIGHT * HISTO_WIDTH;
  uint64_t counts[bins];
  unsigned finished_blocks;
};

inline size_t rung_workspace_bytes() { return sizeof(Totals); }
cudaError_t clear_totals(void *workspace, size_t workspace_bytes, cudaStream_t stream);
cudaError_t clamp_totals(const Totals *totals, uint8_t *bins, cudaStream_t stream);

}  // namespace cudalabs::histogram
