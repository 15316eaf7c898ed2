// A radix sort takes a pass for each byte, and few int64 need all eight. So their offsets from the
// least value are sorted instead: as int32 if they fit, and otherwise by the bytes in use.
#pragma once

#include "mode/library/mode_call.cuh"

namespace cudalabs::mode {

// Whether values this far apart leave a byte of their offsets unused.
constexpr bool offsets_are_shorter(int64_t least, int64_t greatest) {
  return (static_cast<uint64_t>(greatest) - least) >> 56 == 0;
}

// Leaves the mode in the call's result. It needs no more space than a full sort.
cudaError_t by_offsets(ModeCall<int64_t> &call, size_t least_half_sorted);

}  // namespace cudalabs::mode
