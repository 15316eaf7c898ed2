// The classic run: fill two matrices, time the reference, time the kernel, compare every element.
#include "common/cli/sides.h"
#include "common/harness/classic_run.h"
#include "matmul/harness/lab.h"
#include "opt_matmul.h"
#include "ref_matmul.h"

using namespace cudalabs;
using namespace cudalabs::matmul;

static Exit classic_run(const Lab &lab, const Options &options) {
  const std::string size = options.text("size").value_or(sim::is_running() ? "256" : "512");
  const auto sides = sides_argument("--size", size, 0, 1 << 30);
  if (sides.size() != 1 && sides.size() != 3) throw BadInput("--size must be N or MxNxK");
  const size_t m = sides.front(), n = sides[sides.size() / 2], k = sides.back();
  ClassicRun run(lab, options, /*default_iterations=*/5);
  run.json.add("m", m).add("n", n).add("k", k);

  // Generate A and B, with values from 1 to 10.
  Random random(options.seed);
  Matrix a(m, k), b(k, n);
  a.fill(small_values, random);
  b.fill(small_values, random);

  // Time the reference.
  std::vector<int32_t> gold_c(m * n);
  TIME_IT("ref_matmul", run.iterations, ref_matmul(product_of(a, b, gold_c.data())););
  run.expect(problem_of(rules(), arguments_of(a, b).with_answer(std::move(gold_c))));
  // With no GPU, this times the CPU path, and then runs the steps below on the simulator.
  if (!run.calls_opt()) return run.finish_another_way();

  // Allocate and copy, outside the timing. Every call gets a C of its own, which starts as garbage.
  int32_t *device_a = nullptr, *device_b = nullptr, *device_c = nullptr;
  void *workspace = nullptr;
  const size_t a_bytes = m * k * sizeof(int32_t), b_bytes = k * n * sizeof(int32_t);
  const size_t output_bytes = run.output_bytes();
  const size_t workspace_bytes = opt_matmul_workspace_bytes(m, n, k);
  CHECK_CUDA(cudaMalloc(&device_a, a_bytes));
  CHECK_CUDA(cudaMalloc(&device_b, b_bytes));
  CHECK_CUDA(cudaMalloc(&device_c, output_bytes));
  CHECK_CUDA(cudaMalloc(&workspace, workspace_bytes));
  CHECK_CUDA(cudaMemcpy(device_a, a.values.data(), a_bytes, cudaMemcpyHostToDevice));
  CHECK_CUDA(cudaMemcpy(device_b, b.values.data(), b_bytes, cudaMemcpyHostToDevice));
  CHECK_CUDA(cudaMemset(device_c, poison, output_bytes));
  CHECK_CUDA(cudaMemset(workspace, poison, workspace_bytes));

  // Time the kernel.
  TIME_IT("opt_matmul", run.iterations,
          CHECK_CUDA(opt_matmul({m, n, k, device_a, k, device_b, n, run.next_output(device_c), n},
                                workspace, workspace_bytes, /*stream=*/nullptr)););

  // Copy back, and compare with gold_c.
  std::vector<std::byte> kernel_c(output_bytes);
  CHECK_CUDA(cudaMemcpy(kernel_c.data(), device_c, output_bytes, cudaMemcpyDeviceToHost));
  run.compare(kernel_c, {device_a, device_b});
  cudaFree(device_a);
  cudaFree(device_b);
  cudaFree(device_c);
  cudaFree(workspace);

  // The verdict also tries the quick cases of labs/matmul/harness/cases.cpp.
  return run.verdict();
}

int main(int argc, char **argv) { return lab_main(matmul::lab(), classic_run, argc, argv); }
