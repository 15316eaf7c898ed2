#include "mode/job.cuh"

namespace cudalabs::mode {
namespace {

__global__ void unpack(const Findings *findings, Score rival, Mode *mode) {
  const Score best = max(findings->best, rival);
  mode->value = value_in(best);
  mode->count = count_in(best);
}

}  // namespace

cudaError_t Job::write_best(Mode *mode, Score rival) const {
  unpack<<<1, 1, 0, stream>>>(findings, rival, mode);
  return cudaGetLastError();
}

}  // namespace cudalabs::mode
