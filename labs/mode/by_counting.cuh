// Finding the mode with one count. A method that sets `proven` leaves the mode in Findings::best.
#pragma once

#include "mode/job.cuh"

namespace cudalabs::mode {

constexpr int64_t max_counted_range = 1 << 21;

size_t counting_bytes(size_t size);

struct Sample {
  int32_t least, greatest;
  uint32_t favourite;  // Very likely the sample's own mode.
  uint32_t favourite_hits;
};

cudaError_t take_sample(const Job &job, Sample &sample);

// Counts each of `range` values from `low` on, and all others together. The best of the range is
// the mode if it outnumbers all those others.
cudaError_t count_range(const Job &job, uint32_t low, uint32_t range, bool &proven);

// Counts `favourite` by itself, and all others in buckets by their hash. No value occurs more often
// than its bucket, so the favourite is the mode if it outnumbers every bucket.
cudaError_t count_favourite(const Job &job, uint32_t favourite, bool &proven);

}  // namespace cudalabs::mode
