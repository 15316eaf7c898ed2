// Every way to compute the lab's histogram. To try a kernel of your own, add a line to the table.
#include "common/harness/variant_table.h"
#include "histogram/harness/array_problem.h"
#include "histogram/harness/cub_peer.h"
#include "histogram/harness/lab.h"
#include "histogram/library/cpu_2dhisto.h"
#include "histogram/tool/run.h"

DECLARE_RUNG(opt_2dhisto, histogram_1_global_atomics);
DECLARE_RUNG(opt_2dhisto, histogram_2_shared_atomics);
DECLARE_RUNG(opt_2dhisto, histogram_3_wide_loads);
DECLARE_RUNG(opt_2dhisto, histogram_4_one_launch);
DECLARE_RUNG(opt_2dhisto, histogram_5_tile_queue);

namespace cudalabs::histogram {
namespace {

Variant cub_variant() {
  const auto run = [](const Call &call) {
    const Samples ids{SampleType::u32, call.inputs[0], nullptr,
                      call.sizes[1],   call.sizes[0],  call.sizes[2]};
    return CUDA_ONLY(cub_histogram)(ids, {{bin_count}},
                                    {.saturating = static_cast<uint8_t *>(call.output)},
                                    call.workspace, call.workspace_bytes, call.stream);
  };
  return {"cub", Backend::cuda, run,
          [](const Sizes &) { return CUDA_ONLY(cub_workspace_bytes)(bin_count, 0); }};
}

}  // namespace

Lab lab() {
  Lab whole = handout_lab();
  whole.variants = {
      rules().reference,
      on_cpu("cpu", cpu_2dhisto),
      on_gpu("global-atomics", PREPARED_RUNG(histogram_1_global_atomics)),
#if HISTO_HEIGHT * HISTO_WIDTH <= 8192  // These keep every bin in shared memory.
      on_gpu("shared-atomics", PREPARED_RUNG(histogram_2_shared_atomics)),
      on_gpu("wide-loads", PREPARED_RUNG(histogram_3_wide_loads)),
      on_gpu("one-launch", PREPARED_RUNG(histogram_4_one_launch)),
      on_gpu("tile-queue", PREPARED_RUNG(histogram_5_tile_queue)),
#endif
      on_gpu(),
      cub_variant(),
      whole.variants.back(),
  };
  add_to_bench(whole, {"classic", "uniform", "constant", "one-bank"},
               {"ref", "global-atomics", "shared-atomics"});
  add_to_bench(whole, {"classic", "uniform", "constant", "one-bank", "classic-1g"},
               {"cpu", "wide-loads", "one-launch", "tile-queue", "opt", "cub", "read"});
  add_to_bench(whole, {"all-saturate-1g"}, {"cpu", "opt", "read"});
  std::ranges::move(array_cases(), std::back_inserter(whole.cases));
  std::ranges::move(array_benchmarks(), std::back_inserter(whole.cases));
  whole.tool = tool();
  return whole;
}

}  // namespace cudalabs::histogram
