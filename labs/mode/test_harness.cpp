// The classic run: draw the values, time the reference, time the kernel, compare.
#include "common/harness/classic_run.h"
#include "mode/harness/lab.h"
#include "opt_mode.h"
#include "ref_mode.h"

using namespace cudalabs;
using namespace cudalabs::mode;

static void print_stages(Values values, Mode mode) {
  const auto print = [](const char *title, const auto &items, auto show) {
    std::cout << title << '\n';
    for (const auto &item : items) std::cout << show(item) << ' ';
    std::cout << '\n';
  };
  print("initial data", values, std::identity());
  std::ranges::sort(values);
  print("sorted data", values, std::identity());
  std::map<int32_t, size_t> counts;
  for (const int32_t value : values) ++counts[value];
  print("values", counts, [](const auto &entry) { return entry.first; });
  print("counts", counts, [](const auto &entry) { return entry.second; });
  std::cout << "Modal value " << mode.value << " occurs " << mode.count << " times\n";
}

static Exit classic_run(const Lab &lab, const Options &options) {
  const bool verbose = options.has("verbose");
  if (verbose && options.has("json")) throw BadInput("--verbose does not go with --json");
  const size_t usual_size = verbose ? 30 : sim::is_running() ? 1 << 18 : 1 << 22;
  const size_t size = options.integer("size", 1, INT32_MAX).value_or(usual_size);
  const uint64_t range = options.integer("range", 1, int64_t{1} << 32).value_or(10);
  ClassicRun run(lab, options, /*default_iterations=*/5);

  // Generate values from 0 to range - 1.
  Random random(options.seed);
  const Values values = draw_values(size, random, [range](Random &of) { return of.below(range); });
  run.describe_output = [&](Bytes output) {
    const Mode mode = view_as<Mode>(output)[0];
    run.json.add("size", size).add("value", mode.value).add("count", mode.count);
    if (verbose) print_stages(values, mode);
  };

  // Time the reference.
  Mode gold_mode{};
  TIME_IT("ref_mode", run.iterations, gold_mode = ref_mode(values.data(), size););
  run.expect(problem_of(rules(), arguments_of(values).with_answer(std::array{gold_mode})));
  // With no GPU, this times the CPU path, and then runs the steps below on the simulator.
  if (!run.calls_opt()) return run.finish_another_way();

  // Allocate and copy, outside the timing. Every call gets a Mode of its own, which starts as
  // garbage.
  int32_t *device_values = nullptr;
  Mode *device_modes = nullptr;
  void *workspace = nullptr;
  const size_t output_bytes = run.output_bytes();
  const size_t workspace_bytes = opt_mode_workspace_bytes(size);
  CHECK_CUDA(cudaMalloc(&device_values, size * sizeof(int32_t)));
  CHECK_CUDA(cudaMalloc(&device_modes, output_bytes));
  CHECK_CUDA(cudaMalloc(&workspace, workspace_bytes));
  CHECK_CUDA(
      cudaMemcpy(device_values, values.data(), size * sizeof(int32_t), cudaMemcpyHostToDevice));
  CHECK_CUDA(cudaMemset(device_modes, poison, output_bytes));
  CHECK_CUDA(cudaMemset(workspace, poison, workspace_bytes));

  // Time the kernel.
  TIME_IT("opt_mode", run.iterations,
          CHECK_CUDA(opt_mode(device_values, size, run.next_output(device_modes), workspace,
                              workspace_bytes, /*stream=*/nullptr)););

  // Copy back, and compare with gold_mode.
  std::vector<std::byte> kernel_modes(output_bytes);
  CHECK_CUDA(cudaMemcpy(kernel_modes.data(), device_modes, output_bytes, cudaMemcpyDeviceToHost));
  run.compare(kernel_modes, {device_values});
  cudaFree(device_values);
  cudaFree(device_modes);
  cudaFree(workspace);

  // The verdict also tries the quick cases of labs/mode/harness/cases.cpp.
  return run.verdict();
}

int main(int argc, char **argv) { return lab_main(mode::lab(), classic_run, argc, argv); }
