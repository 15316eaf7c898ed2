#include "common/gpu/cuda_only.h"
#include "common/harness/read_floor.h"

namespace cudalabs {

Variant flat_read_floor() {
  const auto run = [](const Call &call) {
    const size_t bytes = call.problem->inputs()[0].bytes.size();
    return CUDA_ONLY(read_floor)(call.inputs[0], 1, bytes, bytes, call.output, call.stream);
  };
  return {.name = "read", .backend = Backend::cuda, .run = run, .is_floor = true};
}

}  // namespace cudalabs
