// The classic run: generate an input, time the reference, time the kernel, compare.
#include "common/harness/classic_run.h"
#include "histogram/harness/lab.h"
#include "opt_2dhisto.h"
#include "ref_2dhisto.h"
#include "util.h"

using namespace cudalabs;
using namespace cudalabs::histogram;

static Exit classic_run(const Lab &lab, const Options &options) {
  const size_t height = options.integer("height", 0, 1LL << 36).value_or(INPUT_HEIGHT);
  const size_t width = options.integer("width", 0, 1LL << 36).value_or(INPUT_WIDTH);
  ClassicRun run(lab, options, /*default_iterations=*/50);
  run.json.add("width", width).add("height", height);
  run.describe_output = [&](Bytes bins) { run.json.add("bins", view_as<uint8_t>(bins)); };

  // Generate a 2D array of bin IDs, in padded rows. Neighbours are alike, as in a real image.
  const Grid input = classic_input(height, width, options.seed);
  const size_t pitch = input.pitch;

  // Time the reference.
  std::vector<uint8_t> gold_bins(bin_count);
  TIME_IT("ref_2dhisto", run.iterations,
          ref_2dhisto(input.rows(), height, width, gold_bins.data()););
  run.expect(problem_of(rules(), arguments_of(input).with_answer(gold_bins)));
  // With no GPU, this times the CPU path, and then runs the steps below on the simulator.
  if (!run.calls_opt()) return run.finish_another_way();

  // Allocate and copy, outside the timing. device_bins has a set of bins for each call, so that
  // all can be compared. `poison` is a byte that is not zero.
  uint32_t *device_input = nullptr;
  uint8_t *device_bins = nullptr;
  void *workspace = nullptr;
  const size_t input_bytes = height * pitch * sizeof(uint32_t), output_bytes = run.output_bytes();
  const size_t workspace_bytes = opt_2dhisto_workspace_bytes();
  CHECK_CUDA(cudaMalloc(&device_input, input_bytes));
  CHECK_CUDA(cudaMalloc(&device_bins, output_bytes));
  CHECK_CUDA(cudaMalloc(&workspace, workspace_bytes));
  CHECK_CUDA(cudaMemcpy(device_input, input.rows()[0], input_bytes, cudaMemcpyHostToDevice));
  CHECK_CUDA(cudaMemset(device_bins, poison, output_bytes));
  CHECK_CUDA(cudaMemset(workspace, poison, workspace_bytes));
  CHECK_CUDA(opt_2dhisto_prepare(workspace, workspace_bytes, /*stream=*/nullptr));

  // Time the kernel.
  TIME_IT("opt_2dhisto", run.iterations,
          CHECK_CUDA(opt_2dhisto(device_input, height, width, pitch, run.next_output(device_bins),
                                 workspace, workspace_bytes, /*stream=*/nullptr)););

  // Copy back, and compare with gold_bins.
  std::vector<std::byte> kernel_bins(output_bytes);
  CHECK_CUDA(cudaMemcpy(kernel_bins.data(), device_bins, output_bytes, cudaMemcpyDeviceToHost));
  run.compare(kernel_bins, {device_input});
  cudaFree(device_input);
  cudaFree(device_bins);
  cudaFree(workspace);

  // Most of these bins are empty or full, which hides lost counts. So the verdict also tries the
  // quick cases of labs/histogram/harness/cases.cpp.
  return run.verdict();
}

int main(int argc, char **argv) { return lab_main(histogram::lab(), classic_run, argc, argv); }
