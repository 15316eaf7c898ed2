// opt_mode's methods, on int64. Only the sort differs (library/by_offsets.cuh).
#include "common/include/cudalabs/mode.h"

#include "mode/library/arguments.cuh"
#include "mode/library/by_hashing.cuh"
#include "mode/library/by_sample.cuh"

using namespace cudalabs;
using namespace cudalabs::mode;

size_t opt_mode_i64_workspace_bytes(size_t size) { return workspace_bytes_for<int64_t>(size); }

cudaError_t opt_mode_i64(const int64_t *values, size_t size, ModeI64 *mode, void *workspace,
                         size_t workspace_bytes, cudaStream_t stream) {
  if (!is_valid_call(values, size, mode, workspace, workspace_bytes)) return cudaErrorInvalidValue;
  ModeCall call(values, size, workspace, stream);
  return size <= most_hashed_whole ? hash_whole(call, mode) : by_sample(call, mode);
}
