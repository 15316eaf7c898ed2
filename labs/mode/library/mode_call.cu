#include "mode/library/mode_call.cuh"

namespace cudalabs::mode {
namespace {

__global__ void start_result(MethodResult *result, uint64_t origin) {
  *result = {.origin = origin};
}

template <class Result>
__global__ void unpack(const MethodResult *result, MethodResult rival, Result *mode) {
  const uint32_t count = count_in(result->best), rival_count = count_in(rival.best);
  const bool wins = count == rival_count ? result->value() < rival.value() : count > rival_count;
  mode->value = wins ? result->value() : rival.value();
  mode->count = max(count, rival_count);
}

}  // namespace

template <class Value>
cudaError_t ModeCall<Value>::clear_result(Key first) const {
  const uint64_t of_scores = origin + first - code_of(first);
  if (of_scores == 0) return cudaMemsetAsync(result, 0, sizeof(MethodResult), stream);
  start_result<<<1, 1, 0, stream>>>(result, of_scores);
  return cudaGetLastError();
}

template <class Value>
cudaError_t ModeCall<Value>::write_best(ModeOf<Value> *mode, const MethodResult &rival) const {
  unpack<<<1, 1, 0, stream>>>(result, rival, mode);
  return cudaGetLastError();
}

template struct ModeCall<int32_t>;
template struct ModeCall<int64_t>;

}  // namespace cudalabs::mode
