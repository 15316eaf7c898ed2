#include "mode/library/mode_call.cuh"

namespace cudalabs::mode {
namespace {

__global__ void unpack(const MethodResult *result, Score rival, Mode *mode) {
  const Score best = max(result->best, rival);
  mode->value = value_in(best);
  mode->count = count_in(best);
}

}  // namespace

cudaError_t ModeCall::write_best(Mode *mode, Score rival) const {
  unpack<<<1, 1, 0, stream>>>(result, rival, mode);
  return cudaGetLastError();
}

}  // namespace cudalabs::mode
