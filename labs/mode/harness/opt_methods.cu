#include "mode/harness/opt_methods.h"

#include "mode/library/by_sorting.cuh"

namespace cudalabs::mode {

cudaError_t always_half_sort(const int32_t *values, size_t size, Mode *mode, void *workspace,
                             size_t /*workspace_bytes*/, cudaStream_t stream) {
  const ModeCall call(values, size, workspace, stream);
  RETURN_IF_FAILED(size >= 300'000 ? by_half_sort(call) : by_full_sort(call));
  return call.write_best(mode);
}

}  // namespace cudalabs::mode
