#include "mode/job.cuh"

namespace cudalabs::mode {
namespace {

__global__ void unpack(const Findings *findings, Mode *mode) {
  mode->value = value_in(findings->best);
  mode->count = count_in(findings->best);
}

}  // namespace

cudaError_t Job::write_best(Mode *mode) const {
  unpack<<<1, 1, 0, stream>>>(findings, mode);
  return cudaGetLastError();
}

}  // namespace cudalabs::mode
