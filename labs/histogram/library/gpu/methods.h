// The GPU's methods of counting. gpu_histogram.cu chooses among them.
//
// Each takes device pointers, queues its kernels on `stream`, and does not wait for them.
#pragma once

#include <cuda_runtime_api.h>

#include "histogram/library/binning/scale.h"

namespace cudalabs::histogram {

// one_series.cu: counts of IDs or floats that lie in rows. It has a loop compiled for each type.

bool suits_one_series(const Job &job);

// The workspace is that of gpu_histogram, and must be prepared. It ignores the density. If
// `is_wanted` is given and points to zero, nothing is counted, and the totals mean nothing.
cudaError_t count_one_series(const Job &job, const Totals &totals, void *workspace,
                             cudaStream_t stream, const uint32_t *is_wanted = nullptr);

// The methods below add to totals of 64 bits, and to `rejected` unless it is null.

// many_series.cu: counts of series that are contiguous, or interleaved as an image's channels are.

struct SeriesCounts {
  uint64_t *counts;
  uint32_t bins;  // Of each series.
  Rejected *rejected;
  // If this is given, the job counts bytes, and each byte's count goes to this bin or reject.
  const uint32_t *slot_of_byte = nullptr;
};

bool suits_many_series(const Job &job);
cudaError_t count_many_series(const Job &job, const SeriesCounts &out, cudaStream_t stream);

// any_arrays.cu: everything else. The scales' tables must be filled.

cudaError_t add_any_arrays(const Job &job, const Scales &scales, const Totals &totals,
                           cudaStream_t stream);

// Adds the counts of one series' bit patterns (counting/patterns.cuh) to the bins that they fall
// in.
cudaError_t bin_patterns(const Job &job, const Scales &scales, const uint32_t *pattern_counts,
                         const Totals &totals, cudaStream_t stream);

// Writes the 256 entries of a `slot_of_byte`.
cudaError_t find_slot_of_each_byte(const Job &job, const Scales &scales, uint32_t *slots,
                                   cudaStream_t stream);

}  // namespace cudalabs::histogram
