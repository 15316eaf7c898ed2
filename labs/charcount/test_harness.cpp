// The classic run: take a text, time the reference, time the kernel, compare.
#include "charcount/harness/lab.h"
#include "common/harness/classic_run.h"
#include "opt_charcount.h"
#include "ref_charcount.h"

using namespace cudalabs;
using namespace cudalabs::charcount;

static Exit classic_run(const Lab &lab, const Options &options) {
  // Generate a text that is like English, or read the one of --input.
  const Text text = classic_text(options);
  ClassicRun run(lab, options, /*default_iterations=*/10);
  run.json.add("size", text.size());
  run.describe_output = [&](Bytes counts) { run.json.add("counts", view_as<uint64_t>(counts)); };

  // Time the reference.
  std::vector<uint64_t> gold_counts(byte_values);
  TIME_IT("ref_charcount", run.iterations,
          ref_charcount(text.data(), text.size(), gold_counts.data()););
  run.expect(problem_of(rules(), arguments_of(text).with_answer(gold_counts)));
  // With no GPU, this times the CPU path, and then runs the steps below on the simulator.
  if (!run.calls_opt()) return run.finish_another_way();

  // Allocate and copy, outside the timing. Every call gets counts of its own, which start as
  // garbage.
  uint8_t *device_text = nullptr;
  uint64_t *device_counts = nullptr;
  void *workspace = nullptr;
  const size_t output_bytes = run.output_bytes();
  const size_t workspace_bytes = opt_charcount_workspace_bytes();
  CHECK_CUDA(cudaMalloc(&device_text, text.size()));
  CHECK_CUDA(cudaMalloc(&device_counts, output_bytes));
  CHECK_CUDA(cudaMalloc(&workspace, workspace_bytes));
  CHECK_CUDA(cudaMemcpy(device_text, text.data(), text.size(), cudaMemcpyHostToDevice));
  CHECK_CUDA(cudaMemset(device_counts, poison, output_bytes));
  CHECK_CUDA(cudaMemset(workspace, poison, workspace_bytes));
  CHECK_CUDA(opt_charcount_prepare(workspace, workspace_bytes, /*stream=*/nullptr));

  // Time the kernel.
  TIME_IT("opt_charcount", run.iterations,
          CHECK_CUDA(opt_charcount(device_text, text.size(), run.next_output(device_counts),
                                   workspace, workspace_bytes, /*stream=*/nullptr)););

  // Copy back, and compare with gold_counts.
  std::vector<std::byte> kernel_counts(output_bytes);
  CHECK_CUDA(cudaMemcpy(kernel_counts.data(), device_counts, output_bytes, cudaMemcpyDeviceToHost));
  run.compare(kernel_counts, {device_text});
  cudaFree(device_text);
  cudaFree(device_counts);
  cudaFree(workspace);

  // The verdict also tries the quick cases of labs/charcount/harness/cases.cpp.
  return run.verdict();
}

int main(int argc, char **argv) { return lab_main(charcount::lab(), classic_run, argc, argv); }
