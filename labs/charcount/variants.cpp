// Every way to count bytes. To try a kernel of your own, add a line to the table.
#include "charcount/cpu_charcount.h"
#include "charcount/lab.h"
#include "charcount/ladder/rungs.h"
#include "common/gpu/cuda_only.h"
#include "common/harness/read_floor.h"

namespace cudalabs::charcount {
namespace {

size_t size_of(const Call &call) { return call.problem_as<CharcountProblem>().size(); }

Variant on_cpu(const char *name, decltype(ref_charcount) *count) {
  const auto run = [count](const Call &call) {
    count(call.input<uint8_t>(), size_of(call), call.output_as<uint64_t>());
    return cudaSuccess;
  };
  return {name, Backend::cpu, run};
}

Variant on_gpu(const char *name, Kernel *kernel, size_t (*workspace_bytes)() = nullptr,
               Prepare *prepare = nullptr) {
  const auto run = [kernel](const Call &call) {
    return kernel(call.input<uint8_t>(), size_of(call), call.output_as<uint64_t>(), call.workspace,
                  call.workspace_bytes, call.stream);
  };
  const auto bytes = [=](const Problem &) { return workspace_bytes ? workspace_bytes() : 0; };
  return {name, Backend::cuda, run, bytes, preparing_with(prepare)};
}

}  // namespace

std::vector<Variant> variants() {
  return {
      on_cpu("ref", ref_charcount),
      on_cpu("cpu", cpu_charcount),
      on_gpu("global-atomics", CUDA_ONLY(global_atomics)),
      on_gpu("shared-atomics", CUDA_ONLY(shared_atomics)),
      on_gpu("wide-loads", CUDA_ONLY(wide_loads)),
      on_gpu("opt", CUDA_ONLY(opt_charcount), CUDA_ONLY(opt_charcount_workspace_bytes),
             CUDA_ONLY(opt_charcount_prepare)),
      on_gpu("cub", CUDA_ONLY(cub_charcount), CUDA_ONLY(cub_workspace_bytes)),
      flat_read_floor(),
  };
}

}  // namespace cudalabs::charcount
