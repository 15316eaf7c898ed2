// The way out for texts that defeat the filter: each thread runs KMP over a stretch of its own.
#pragma once

#include "search/library/window.cuh"

namespace cudalabs::search {

// The work that a search may spend on comparing candidates, before it gives up and starts afresh.
struct Budget {
  uint64_t *spent;  // Zero at first.
  uint64_t limit;

  // False once the budget is gone.
  __device__ bool spend(uint64_t steps) const { return atomic_add(spent, steps) + steps <= limit; }
  __device__ bool is_gone() const { return load_relaxed(spent) > limit; }
};

// Marks the whole text again if the budget is gone, and otherwise does nothing. Only the GPU knows
// which, so the kernels are launched either way. `table` has space for Kmp's.
cudaError_t mark_linearly_if_needed(const AlignedText &text, Keyword keyword, Budget budget,
                                    uint32_t *table, const MatchMasks &marked, cudaStream_t stream);

}  // namespace cudalabs::search
