// Finding the mode with one count. Each count says what it has found, and how often a value that it
// left out might occur: that is the bound on its rivals.
#pragma once

#include "mode/library/mode_call.cuh"

namespace cudalabs::mode {

// Beyond this, clearing and searching the counters would cost more than sorting.
constexpr int64_t max_counted_range(size_t size) {
  return std::clamp<size_t>(size / 2, 1 << 21, 1 << 24);
}

bool counts_in_one_pass(int64_t range);
size_t counting_bytes(size_t size);

// Counts each of `range` values from `low` on. The bound is the number of all the others.
template <class Value>
cudaError_t count_range(ModeCall<Value> &call, KeyOf<Value> low, uint32_t range,
                        MethodResult &result);

// Narrows the call's values to those others, of which there are `strays`: at most 3/5 of its
// values. With an older CUB, a huge input stays as it is.
template <class Value>
cudaError_t keep_strays(ModeCall<Value> &call, KeyOf<Value> low, uint32_t range, size_t strays);

// Counts `favourite` by itself, and all others in buckets by their hash. No value occurs more often
// than its bucket, so the bound is the fullest bucket.
template <class Value>
cudaError_t count_favourite(ModeCall<Value> &call, KeyOf<Value> favourite, MethodResult &result);

}  // namespace cudalabs::mode
