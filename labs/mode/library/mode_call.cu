#include "mode/library/mode_call.cuh"

namespace cudalabs::mode {
namespace {

__global__ void unpack(const MethodResult *result, Score rival, Mode *mode) {
  write_mode(max(result->best, rival), mode);
}

}  // namespace

cudaError_t ModeCall::write_best(Mode *mode, Score rival) const {
  unpack<<<1, 1, 0, stream>>>(result, rival, mode);
  return cudaGetLastError();
}

}  // namespace cudalabs::mode
