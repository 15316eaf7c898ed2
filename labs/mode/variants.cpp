// Every way to find the mode. To try a kernel of your own, add a line to the table.
#include "common/gpu/cuda_only.h"
#include "common/harness/read_floor.h"
#include "mode/cpu_mode.h"
#include "mode/cub_peer.h"
#include "mode/lab.h"
#include "mode/ladder/rungs.h"

namespace cudalabs::mode {
namespace {

size_t size_of(const Problem &problem) {
  return static_cast<const ModeProblem &>(problem).values().size();
}

Variant on_cpu(const char *name, decltype(ref_mode) *find) {
  const auto run = [find](const Call &call) {
    *call.output_as<Mode>() = find(call.input<int32_t>(), size_of(*call.problem));
    return cudaSuccess;
  };
  return {name, Backend::cpu, run};
}

Variant on_gpu(const char *name, Kernel *kernel, size_t (*workspace_bytes)(size_t) = nullptr) {
  const auto run = [kernel](const Call &call) {
    return kernel(call.input<int32_t>(), size_of(*call.problem), call.output_as<Mode>(),
                  call.workspace, call.workspace_bytes, call.stream);
  };
  const auto bytes = [=](const Problem &problem) {
    return workspace_bytes ? workspace_bytes(size_of(problem)) : 0;
  };
  return {name, Backend::cuda, run, bytes};
}

}  // namespace

std::vector<Variant> variants() {
  const auto workspace = CUDA_ONLY(opt_mode_workspace_bytes);
  return {
      on_cpu("ref", ref_mode),
      on_cpu("cpu", cpu_mode),
      on_gpu("thrust", CUDA_ONLY(thrust_mode)),
      on_gpu("longest-run", CUDA_ONLY(longest_run), workspace),
      on_gpu("half-sort", CUDA_ONLY(half_sort), workspace),
      on_gpu("opt", CUDA_ONLY(opt_mode), workspace),
      on_gpu("cub", CUDA_ONLY(cub_mode), CUDA_ONLY(cub_workspace_bytes)),
      flat_read_floor(),
  };
}

}  // namespace cudalabs::mode
