#include "common/include/cudalabs/mode.h"

#include "common/arguments.h"
#include "common/gpu/host_call.h"
#include "mode/library/cpu_mode.h"

namespace cudalabs {

Status host_mode(const int32_t *values, size_t size, Mode *mode, Where where) {
  if (size == 0 || size > UINT32_MAX)
    return {Status::bad_argument, "there must be 1 to 2^32 - 1 values"};
  if (!is_valid_array(values, size) || mode == nullptr) {
    return {Status::bad_argument, "the values or the result are null or misaligned"};
  }
  const auto on_gpu = [&] {
    const size_t bytes = opt_mode_workspace_bytes(size);
    const Staging gpu({size * sizeof(int32_t), sizeof(Mode), bytes});
    gpu.upload(gpu.part(0), values, size * sizeof(int32_t));
    check_cuda(
        opt_mode(gpu.part<int32_t>(0), size, gpu.part<Mode>(1), gpu.part(2), bytes, gpu.stream()),
        "finding the mode");
    gpu.download(mode, gpu.part(1), sizeof(Mode));
  };
  return run_on(where, [&] { *mode = cpu_mode(values, size); }, on_gpu);
}

}  // namespace cudalabs
