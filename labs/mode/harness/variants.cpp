// Every way to find the mode. To try a kernel of your own, add a line to the table.
#include "common/harness/variant_table.h"
#include "mode/harness/cub_peer.h"
#include "mode/harness/lab.h"
#include "mode/harness/opt_methods.h"
#include "mode/library/cpu_mode.h"
#include "mode/tool/run.h"

DECLARE_RUNG(opt_mode, mode_1_thrust);
DECLARE_RUNG(opt_mode, mode_2_longest_run);
DECLARE_RUNG(opt_mode, mode_3_half_sort);

namespace cudalabs::mode {
namespace {

Variant on_cpu(const char *name, decltype(ref_mode) *find) {
  const auto run = [find](const Call &call) {
    *static_cast<Mode *>(call.output) =
        find(static_cast<const int32_t *>(call.inputs[0]), call.sizes[0]);
    return cudaSuccess;
  };
  return {name, Backend::cpu, run};
}

}  // namespace

Lab lab() {
  Lab whole = exercise();
  whole.variants = {
      on_cpu("ref", ref_mode),
      on_cpu("cpu", cpu_mode),
      on_gpu("thrust", RUNG(mode_1_thrust)),
      on_gpu("longest-run", RUNG(mode_2_longest_run)),
      on_gpu("half-sort", RUNG(mode_3_half_sort)),
      on_gpu(),
      on_gpu("opt-sampled", CUDA_ONLY(always_sample)),
      on_gpu("opt-half-sort", CUDA_ONLY(always_half_sort)),
      on_gpu("cub", CUDA_ONLY(cub_mode), CUDA_ONLY(runs_workspace_bytes)),
      whole.variants.back(),
  };
  whole.cases = cases(cpu_mode);  // `check` compares that with the reference.
  add_to_bench(whole, {"range-10", "range-32k", "range-1m", "zipf", "full", "strays", "hostile"},
               {"thrust", "longest-run", "half-sort", "opt", "cub", "read"});
  add_to_bench(whole, {"keys-1000", "sorted", "normal", "short"}, {"opt", "cub", "read"});
  whole.tool = tool();
  return whole;
}

}  // namespace cudalabs::mode
