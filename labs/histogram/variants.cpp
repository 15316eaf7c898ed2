// Every way to compute the histogram. To try a kernel of your own, add a line to the table.
#include "common/gpu/cuda_only.h"
#include "common/harness/read_floor.h"
#include "histogram/cpu_2dhisto.h"
#include "histogram/cub_peer.h"
#include "histogram/lab.h"
#include "histogram/ladder/rungs.h"
#include "opt_2dhisto.h"

namespace cudalabs::histogram {
namespace {

const Grid &grid_of(const Call &call) { return call.problem_as<HistogramProblem>().grid(); }

cudaError_t run_reference(const Call &call) {
  const Grid &grid = grid_of(call);
  auto *first =
      const_cast<uint32_t *>(call.input<uint32_t>());  // The classic signature lacks const.
  std::vector<uint32_t *> rows(grid.width() == 0 ? 0 : grid.height());
  for (size_t y = 0; y < rows.size(); ++y) rows[y] = first + y * grid.pitch();
  ref_2dhisto(rows.data(), rows.size(), grid.width(), call.output_as<uint8_t>());
  return cudaSuccess;
}

cudaError_t run_cpu(const Call &call) {
  const Grid &grid = grid_of(call);
  cpu_2dhisto(call.input<uint32_t>(), grid.height(), grid.width(), grid.pitch(),
              call.output_as<uint8_t>());
  return cudaSuccess;
}

cudaError_t run_cub(const Call &call) {
  const Grid &grid = grid_of(call);
  return CUDA_ONLY(cub_histogram)(
      {SampleType::u32, call.inputs[0], nullptr, grid.width(), grid.height(), grid.pitch()},
      {{bin_count}}, {.saturating = call.output_as<uint8_t>()}, call.workspace,
      call.workspace_bytes, call.stream);
}

cudaError_t run_floor(const Call &call) {
  const Grid &grid = grid_of(call);
  return CUDA_ONLY(read_floor)(call.inputs[0], grid.height(), grid.width() * sizeof(uint32_t),
                               grid.pitch() * sizeof(uint32_t), call.output, call.stream);
}

Variant on_gpu(const char *name, Kernel *kernel, size_t (*workspace_bytes)(),
               Prepare *prepare = nullptr) {
  const auto run = [kernel](const Call &call) {
    const Grid &grid = grid_of(call);
    return kernel(call.input<uint32_t>(), grid.height(), grid.width(), grid.pitch(),
                  call.output_as<uint8_t>(), call.workspace, call.workspace_bytes, call.stream);
  };
  return {name, Backend::cuda, run, [=](const Problem &) { return workspace_bytes(); },
          preparing_with(prepare)};
}

}  // namespace

std::vector<Variant> variants() {
  return {
      {"ref", Backend::cpu, run_reference},
      {"cpu", Backend::cpu, run_cpu},
      on_gpu("global-atomics", CUDA_ONLY(global_atomics), rung_workspace_bytes),
#if BINS_FIT_A_BLOCK
      on_gpu("shared-atomics", CUDA_ONLY(shared_atomics), rung_workspace_bytes),
      on_gpu("wide-loads", CUDA_ONLY(wide_loads), rung_workspace_bytes),
      on_gpu("one-launch", CUDA_ONLY(one_launch), rung_workspace_bytes, CUDA_ONLY(clear_totals)),
#endif
      on_gpu("opt", CUDA_ONLY(opt_2dhisto), CUDA_ONLY(opt_2dhisto_workspace_bytes),
             CUDA_ONLY(opt_2dhisto_prepare)),
      {"cub", Backend::cuda, run_cub,
       [](const Problem &) { return CUDA_ONLY(cub_workspace_bytes)(bin_count, 0); }},
      {.name = "read", .backend = Backend::cuda, .run = run_floor, .is_floor = true},
  };
}

}  // namespace cudalabs::histogram
