// Finding the mode with one count. Each count says what it has found, and how often a value that it
// left out might occur: that is the bound on its rivals.
#pragma once

#include "mode/library/mode_call.cuh"

namespace cudalabs::mode {

constexpr int64_t max_counted_range = 1 << 21;

size_t counting_bytes(size_t size);

struct Sample {
  int32_t least, greatest;
  uint32_t favourite;  // Very likely the sample's own mode.
  uint32_t favourite_hits;
  // Most of a second sample, at places that nobody can foresee, lay outside the first one's range.
  bool is_misleading;
};

cudaError_t take_sample(const ModeCall &call, Sample &sample);

// Counts each of `range` values from `low` on. The bound is the number of all the others.
cudaError_t count_range(const ModeCall &call, uint32_t low, uint32_t range, MethodResult &result);

// Narrows the call's values to those others, of which there are `strays`: at most 3/5 of its
// values. With an older CUB, a huge input stays as it is.
cudaError_t keep_strays(ModeCall &call, uint32_t low, uint32_t range, size_t strays);

// Counts `favourite` by itself, and all others in buckets by their hash. No value occurs more often
// than its bucket, so the bound is the fullest bucket.
cudaError_t count_favourite(const ModeCall &call, uint32_t favourite, MethodResult &result);

}  // namespace cudalabs::mode
