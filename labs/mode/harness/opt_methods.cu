#include "mode/harness/opt_methods.h"

#include "mode/library/by_sample.cuh"
#include "mode/library/by_sorting.cuh"

namespace cudalabs::mode {

cudaError_t always_half_sort(const int32_t *values, size_t size, Mode *mode, void *workspace,
                             size_t /*workspace_bytes*/, cudaStream_t stream) {
  ModeCall call(values, size, workspace, stream);
  RETURN_IF_FAILED(size >= 300'000 ? by_half_sort(call) : by_full_sort(call));
  return call.write_best(mode);
}

cudaError_t always_sample(const int32_t *values, size_t size, Mode *mode, void *workspace,
                          size_t /*workspace_bytes*/, cudaStream_t stream) {
  ModeCall call(values, size, workspace, stream);
  RETURN_IF_FAILED(by_sample(call, mode, /*least_half_sorted=*/200'000));
  for (size_t i = 0; i < method_uses.size(); ++i) method_uses[i] += call.used[i] ? 1 : 0;
  return cudaSuccess;
}

}  // namespace cudalabs::mode
