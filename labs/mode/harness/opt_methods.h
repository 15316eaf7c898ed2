// opt_mode takes a sample only of millions of values, uses its half sort only on tens of millions,
// and splits the partition's buckets only beyond that. These variants do so on short inputs too, so
// that `check`, the sanitizers and the soak reach every path. All take opt_mode's workspace.
#pragma once

#include <atomic>

#include "common/gpu/return_if_failed.h"
#include "mode/library/methods.h"

namespace cudalabs::mode {

constexpr Thresholds for_short_inputs{.unsampled_bytes = 0,
                                      .half_sort = 200'000,
                                      .listing_by_sort = 2000,
                                      .repeats_for_partition = 1};
// A few thousand distinct values overflow the tables, and then their parts too.
constexpr Thresholds crowded{.listing_by_sort = 2000,
                             .repeats_for_partition = 1,
                             .buckets = 3,
                             .table_entries = 512,
                             .most_parts = 8};

// How many calls of always_sample have used each Method.
inline std::array<std::atomic<int64_t>, method_names.size()> method_uses;

template <class Value>
cudaError_t always_sample(const Value *values, size_t size, ModeOf<Value> *mode, void *workspace,
                          size_t /*workspace_bytes*/, cudaStream_t stream) {
  ModeCall call(Source(values, size), fields_of(mode), workspace, stream);
  call.thresholds = for_short_inputs;
  RETURN_IF_FAILED(by_sample(call));
  for (size_t i = 0; i < method_uses.size(); ++i) method_uses[i] += call.used[i] ? 1 : 0;
  return cudaSuccess;
}

template <class Value>
cudaError_t always_partition(const Value *values, size_t size, ModeOf<Value> *mode, void *workspace,
                             size_t /*workspace_bytes*/, cudaStream_t stream) {
  ModeCall call(Source(values, size), fields_of(mode), workspace, stream);
  if (size < 1 << 20) {
    call.thresholds = crowded;
    call.thresholds.table_entries += size / 256 * 4;  // Keeps the time linear.
  }
  RETURN_IF_FAILED(take_sample(call));
  return by_partition(call, size);
}

// Even on one value, the half sort takes the simulator seconds. So short inputs do without it.
inline cudaError_t always_half_sort(const int32_t *values, size_t size, Mode *mode, void *workspace,
                                    size_t /*workspace_bytes*/, cudaStream_t stream) {
  ModeCall call(Source(values, size), fields_of(mode), workspace, stream);
  bool is_done = false;
  if (size >= 300'000) RETURN_IF_FAILED(try_half_sort(call, is_done));
  return is_done ? call.write_mode() : find_mode(call);
}

}  // namespace cudalabs::mode
