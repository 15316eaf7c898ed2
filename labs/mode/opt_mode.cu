// The top rung: look at a sample, try the count that it suggests, and sort only as a last resort.
//
// The sample chooses the method, never the answer. Each count reads every value, and is accepted
// only if it proves that nothing else can occur as often.
//
// What remains is one read of the input for narrow or skewed data, and half a sort for the rest.
#include "mode/opt_mode.h"

#include "mode/library/by_counting.cuh"
#include "mode/library/by_sorting.cuh"

using namespace cudalabs;
using namespace cudalabs::mode;

namespace {

constexpr unsigned popular_hits = 16;  // Of the sample's 4096.
constexpr size_t worth_sampling = 1 << 14;
constexpr size_t worth_half_sort = 40'000'000;  // Its groups take time, however small they are.

// If that proves nothing, there may at least be fewer values left to sort.
cudaError_t try_counting(ModeCall &call, MethodResult &result) {
  Sample sample{};
  RETURN_IF_FAILED(take_sample(call, sample));
  // The sample has probably missed the very ends of the range.
  const int64_t margin = (int64_t{sample.greatest} - sample.least) / 64 + 16;
  const int64_t low = std::max<int64_t>(sample.least - margin, INT32_MIN);
  const int64_t range = std::min<int64_t>(sample.greatest + margin, INT32_MAX) - low + 1;
  if (range > max_counted_range || sample.is_misleading) {
    return sample.favourite_hits >= popular_hits ? count_favourite(call, sample.favourite, result)
                                                 : cudaSuccess;
  }
  RETURN_IF_FAILED(count_range(call, low, range, result));
  if (result.is_proven() || result.rival_bound > call.size * 3 / 5) return cudaSuccess;
  return keep_strays(call, low, range, result.rival_bound);
}

}  // namespace

size_t opt_mode_workspace_bytes(size_t size) {
  return ModeCall::bytes(std::max(counting_bytes(size), sorting_bytes(size)));
}

cudaError_t opt_mode(const int32_t *values, size_t size, Mode *mode, void *workspace,
                     size_t workspace_bytes, cudaStream_t stream) {
  if (size == 0 || size > UINT32_MAX || !is_valid_array(values, size) || mode == nullptr ||
      !workspace_is_valid(workspace, workspace_bytes, opt_mode_workspace_bytes(size))) {
    return cudaErrorInvalidValue;
  }
  ModeCall call(values, size, workspace, stream);
  MethodResult counted{};
  if (size >= worth_sampling) RETURN_IF_FAILED(try_counting(call, counted));
  if (!counted.is_proven())
    RETURN_IF_FAILED(call.size >= worth_half_sort ? by_half_sort(call) : by_full_sort(call));
  return call.write_best(mode, counted.best);
}
