// The classic run: take a text and a keyword, time the reference, time the kernel, compare.
#include "common/harness/classic_run.h"
#include "opt_search.h"
#include "ref_search.h"
#include "search/harness/lab.h"

using namespace cudalabs;
using namespace cudalabs::search;

static Exit classic_run(const Lab &lab, const Options &options) {
  // Generate a text that is like English, or read the one of --input. The query is static
  // because --keyword-file may name a pipe, which can be read only once.
  static const Query query = query_from(options, options.text("keyword").value_or("question"));
  const Keyword keyword = query.on_host();
  const Text text = classic_text(options);
  ClassicRun run(lab, options, /*default_iterations=*/10);

  // Time the reference, after one call that says how many offsets there will be.
  uint64_t capacity = 0;
  ref_search(text.data(), text.size(), keyword, {nullptr, 0, &capacity});
  std::vector<uint64_t> gold(1 + capacity);  // The total, and then the offsets.
  const auto matches_at = [&](uint64_t *output) { return Matches{output + 1, capacity, output}; };
  TIME_IT("ref_search", run.iterations,
          ref_search(text.data(), text.size(), keyword, matches_at(gold.data())););
  run.json.add("size", text.size()).add("total", gold[0]);
  run.describe_output = [&](Bytes) { std::cerr << "Total matches = " << gold[0] << '\n'; };
  run.expect(problem_of(rules(), arguments_of(text, query, capacity).with_answer(gold)));
  // With no GPU, this times the CPU path, and then runs the steps below on the simulator.
  if (!run.calls_opt()) return run.finish_another_way();

  // Allocate and copy, outside the timing. Every call gets an output of its own, which starts as
  // garbage.
  uint8_t *device_text = nullptr, *device_keyword = nullptr;
  uint64_t *device_outputs = nullptr;
  void *workspace = nullptr;
  const size_t output_bytes = run.output_bytes();
  const size_t workspace_bytes = opt_search_workspace_bytes(text.size(), keyword.size);
  CHECK_CUDA(cudaMalloc(&device_text, text.size()));
  CHECK_CUDA(cudaMalloc(&device_keyword, keyword.size));
  CHECK_CUDA(cudaMalloc(&device_outputs, output_bytes));
  CHECK_CUDA(cudaMalloc(&workspace, workspace_bytes));
  CHECK_CUDA(cudaMemcpy(device_text, text.data(), text.size(), cudaMemcpyHostToDevice));
  CHECK_CUDA(cudaMemcpy(device_keyword, keyword.bytes, keyword.size, cudaMemcpyHostToDevice));
  CHECK_CUDA(cudaMemset(device_outputs, poison, output_bytes));
  CHECK_CUDA(cudaMemset(workspace, poison, workspace_bytes));

  // Time the kernel.
  const Keyword on_device{device_keyword, keyword.size, keyword.ignore_case};
  TIME_IT("opt_search", run.iterations,
          CHECK_CUDA(opt_search(device_text, text.size(), on_device,
                                matches_at(run.next_output(device_outputs)), workspace,
                                workspace_bytes, /*stream=*/nullptr)););

  // Copy back, and compare with the reference's matches.
  std::vector<std::byte> outputs(output_bytes);
  CHECK_CUDA(cudaMemcpy(outputs.data(), device_outputs, output_bytes, cudaMemcpyDeviceToHost));
  run.compare(outputs, {device_text, device_keyword});
  cudaFree(device_text);
  cudaFree(device_keyword);
  cudaFree(device_outputs);
  cudaFree(workspace);

  // The verdict also tries the quick cases of labs/search/harness/cases.cpp.
  return run.verdict();
}

int main(int argc, char **argv) { return lab_main(search::lab(), classic_run, argc, argv); }
