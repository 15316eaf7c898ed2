// Every way to find the mode. To try a kernel of your own, add a line to the table.
#include "common/harness/variant_table.h"
#include "mode/harness/array_cases.h"
#include "mode/harness/cub_peer.h"
#include "mode/harness/int64_cases.h"
#include "mode/harness/lab.h"
#include "mode/harness/opt_methods.h"
#include "mode/library/cpu/cpu_mode.h"
#include "mode/tool/run.h"

DECLARE_RUNG(opt_mode, mode_1_thrust);
DECLARE_RUNG(opt_mode, mode_2_longest_run);
DECLARE_RUNG(opt_mode, mode_3_half_sort);

namespace cudalabs::mode {

Lab lab() {
  Lab whole = handout_lab();
  whole.variants = {
      rules().reference,
      on_cpu("cpu", cpu_mode<int32_t>),
      on_gpu("thrust", RUNG(mode_1_thrust)),
      on_gpu("longest-run", RUNG(mode_2_longest_run)),
      on_gpu("half-sort", RUNG(mode_3_half_sort)),
      on_gpu(),
      on_gpu("opt-sampled", CUDA_ONLY(always_sample<int32_t>), opt_mode_workspace_bytes),
      on_gpu("opt-half-sort", CUDA_ONLY(always_half_sort), opt_mode_workspace_bytes),
      on_gpu("opt-partition", CUDA_ONLY(always_partition<int32_t>), opt_mode_workspace_bytes),
      on_gpu("cub", CUDA_ONLY(cub_mode<int32_t>), cub_workspace_bytes<int32_t>),
      whole.variants.back(),
  };
  solve_timed_cases_by_cpu(whole, this_exercise(), rules());
  add_to_bench(whole, {"range-10", "range-32k", "range-1m", "zipf", "full", "strays", "hostile"},
               {"thrust", "longest-run", "half-sort", "opt", "cub", "read"});
  add_to_bench(
      whole,
      {"keys-1000", "keys-50k", "sorted", "normal", "short", "medium-range-1m", "medium-full"},
      {"opt", "cub", "read"});
  std::ranges::move(int64_cases(), std::back_inserter(whole.cases));
  std::ranges::move(array_cases(), std::back_inserter(whole.cases));
  whole.tool = tool();
  return whole;
}

}  // namespace cudalabs::mode
