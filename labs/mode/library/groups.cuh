// Finding the mode by groups: the values that have the same low 16 bits.
//
// Within a group, the high 16 bits tell the values apart, and are few enough to index a table in
// shared memory. So the values need only be brought into their groups, which is half of a sort.
#pragma once

#include "mode/library/mode_call.cuh"

namespace cudalabs::mode {

constexpr unsigned half_bits = 16;
constexpr uint32_t group_count = 1 << half_bits;

// Lies in a call's scratch space.
struct Groups {
  static size_t bytes(size_t size);
  explicit Groups(const ModeCall<int32_t> &call);

  uint32_t size;
  uint32_t *starts;   // Of each group, and then the end of the last.
  uint32_t *cursors;  // Where the next value goes: of each group, and then of each 256 groups.
  uint16_t *sorted;   // The values' high halves, group by group, and zeros up to a multiple of 4.
  uint32_t *spare;    // Space for group_count more values than there are.
};

// Only GPUs with over 128 KiB of shared memory can.
bool can_count_groups();

// The result starts at zero, and the second of these leaves the mode in MethodResult::best.
cudaError_t form_groups(const ModeCall<int32_t> &call, const Groups &groups);
cudaError_t count_groups(const ModeCall<int32_t> &call, const Groups &groups);

}  // namespace cudalabs::mode
