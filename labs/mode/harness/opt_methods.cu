#include "mode/harness/opt_methods.h"

#include "mode/library/by_sample.cuh"
#include "mode/library/by_sorting.cuh"

namespace cudalabs::mode {

cudaError_t always_half_sort(const int32_t *values, size_t size, Mode *mode, void *workspace,
                             size_t /*workspace_bytes*/, cudaStream_t stream) {
  ModeCall call(values, size, workspace, stream);
  RETURN_IF_FAILED(by_sorting(call, /*least_half_sorted=*/300'000));
  return call.write_best(mode);
}

template <class Value>
cudaError_t always_sample(const Value *values, size_t size, ModeOf<Value> *mode, void *workspace,
                          size_t /*workspace_bytes*/, cudaStream_t stream) {
  ModeCall call(values, size, workspace, stream);
  RETURN_IF_FAILED(by_sample(call, mode, /*least_half_sorted=*/200'000));
  for (size_t i = 0; i < method_uses.size(); ++i) method_uses[i] += call.used[i] ? 1 : 0;
  return cudaSuccess;
}

template cudaError_t always_sample(const int32_t *, size_t, ModeOf<int32_t> *, void *, size_t,
                                   cudaStream_t);
template cudaError_t always_sample(const int64_t *, size_t, ModeOf<int64_t> *, void *, size_t,
                                   cudaStream_t);

}  // namespace cudalabs::mode
