// Calls each tuned kernel on random inputs, from several threads at once, against the reference.
//
// Usage: soak [CALLS [SEED [KERNEL]]]
#include <atomic>
#include <iostream>

#include "charcount/harness/lab.h"
#include "common/gpu/device.h"
#include "common/harness/trial.h"
#include "common/io/text.h"
#include "histogram/harness/array_problem.h"
#include "histogram/harness/lab.h"
#include "matmul/harness/array_cases.h"
#include "matmul/harness/extra_cases.h"
#include "matmul/harness/lab.h"
#include "mode/harness/array_cases.h"
#include "mode/harness/int64_cases.h"
#include "mode/harness/lab.h"
#include "mode/harness/opt_methods.h"
#include "mode_kinds.h"
#include "search/harness/many_cases.h"

namespace cudalabs {
namespace {

// Every call has new data. This many share a shape, and the workspace as the last one left it.
constexpr int64_t calls_a_shape = 25;

// Large problems come up less often, so that they do not take all the time.
Problem draw(const Maker &make, double usual_work, Random &random) {
  while (true) {
    Problem problem = make(random);
    const double work = std::max<double>(problem.work, problem.operands.output_bytes);
    if (work * random.below(1000) <= 1000 * usual_work) return problem;
  }
}

Fault try_shape(const Variant &opt, Problem problem, Random &random) {
  const Variant variant = *problem.variant_for(opt);
  Trial trial(variant, problem);
  for (int64_t call = 1; call < calls_a_shape; ++call) {
    trial.call();
    if (Fault fault = trial.find_wrong_output()) return fault;
    problem = problem.with_other_data(random);
    trial.load(problem);
  }
  trial.call();
  return trial.find_fault();
}

bool soak(const char *name, const Variant &opt, const Maker &make, double usual_work, int64_t calls,
          int64_t seed) {
  const int64_t shapes = (calls + calls_a_shape - 1) / calls_a_shape;
  std::atomic<int64_t> failed = 0;
#pragma omp parallel for schedule(dynamic)
  for (int64_t shape = 0; shape < shapes; ++shape) {
    Random random(seed, concat(name, " ", shape));
    if (const Fault fault = try_shape(opt, draw(make, usual_work, random), random)) {
      std::cout << concat("FAILED ", name, ", seed ", seed, ", shape ", shape, ": ", *fault, "\n");
      ++failed;
    }
  }
  std::cout << concat(name, ": ", shapes * calls_a_shape, " calls on ", shapes, " shapes, ",
                      failed.load(), " shapes failed\n")
            << std::flush;
  return failed == 0;
}

// Says how often, unless that part of the soak did not run.
bool reached_every_method() {
  const auto unused = std::count(mode::method_uses.begin(), mode::method_uses.end(), 0);
  if (unused == std::ssize(mode::method_uses)) return true;
  for (size_t i = 0; i < mode::method_names.size(); ++i) {
    const int64_t uses = mode::method_uses[i];
    std::cout << concat(uses == 0 ? "FAILED" : " ", " ", mode::method_names[i], ": ", uses,
                        " calls\n");
  }
  return unused == 0;
}

}  // namespace
}  // namespace cudalabs

int main(int argc, char **argv) try {
  using namespace cudalabs;
  const int64_t calls = argc > 1 ? integer_argument("CALLS", argv[1], 1, INT32_MAX) : 100'000;
  const int64_t seed = argc > 2 ? integer_argument("SEED", argv[2], INT64_MIN, INT64_MAX) : 0;
  require_gpu();
  int tried = 0;
  const auto try_lab = [&](const char *name, const Lab &lab, double usual_work,
                           const char *variant = "opt") {
    if (argc > 3 && argv[3] != std::string(name)) return true;
    ++tried;
    return soak(name, find_named(lab.variants, variant, "variant"), lab.random_problem, usual_work,
                calls, seed);
  };
  Lab general = histogram::lab();
  general.random_problem = histogram::random_short_problem;
  Lab arrays = histogram::lab();
  arrays.random_problem = histogram::random_array_problem;
  Lab many_keywords = search::lab();
  many_keywords.random_problem = search::random_many_problem;
  Lab any_kind = mode::lab();
  any_kind.random_problem = mode::random_problem_of_any_kind;
  Lab int64_kinds = mode::lab();
  int64_kinds.random_problem = [](Random &random) {
    return mode::widened_at_random(mode::random_problem_of_any_kind(random), random);
  };
  Lab mode_arrays = mode::lab();
  mode_arrays.random_problem = mode::random_array_problem;
  Lab int64_products = matmul::lab();
  int64_products.random_problem = matmul::random_int64_problem;
  Lab array_products = matmul::lab();
  array_products.random_problem = matmul::random_array_problem;
  const std::array passed = {
      try_lab("opt_2dhisto", histogram::lab(), 2e5),
      try_lab("gpu_histogram", general, 5e4),
      try_lab("gpu_array_histogram", arrays, 5e4),
      try_lab("opt_charcount", charcount::lab(), 2e5),
      try_lab("opt_search", search::lab(), 5e4),
      try_lab("gpu_search_many", many_keywords, 2e4),
      try_lab("opt_mode", mode::lab(), 5e4),
      // opt_mode takes a sample only of inputs that would keep the reference too long.
      try_lab("mode-methods", any_kind, 2e5, "opt-sampled") && reached_every_method(),
      try_lab("opt_mode_i64", int64_kinds, 1e5),
      try_lab("mode-methods-i64", int64_kinds, 4e5, "opt-sampled"),
      try_lab("mode-partition", any_kind, 5e4, "opt-partition"),
      try_lab("mode-partition-i64", int64_kinds, 1e5, "opt-partition"),
      try_lab("gpu_array_mode", mode_arrays, 2e4),
      try_lab("mode-arrays-sampled", mode_arrays, 2e4, "opt-sampled"),
      try_lab("mode-arrays-crowded", mode_arrays, 2e4, "opt-partition"),
      try_lab("opt_matmul", matmul::lab(), 1e6),
      // opt_matmul calls these only on products that would keep the reference too long.
      try_lab("registers", matmul::lab(), 1e6, "opt-registers"),
      try_lab("mma", matmul::lab(), 1e6, "opt-mma"),
      try_lab("wgmma", matmul::lab(), 1e6, "opt-wgmma"),
      try_lab("bytes", matmul::lab(), 1e6, "opt-bytes"),
      try_lab("opt_matmul_i64", int64_products, 1e6),
      try_lab("registers-i64", int64_products, 1e6, "opt-registers"),
      try_lab("mma-i64", int64_products, 1e6, "opt-mma"),
      try_lab("wgmma-i64", int64_products, 1e6, "opt-wgmma"),
      try_lab("speculations-i64", int64_products, 1e6, "opt-bytes"),
      try_lab("gpu_array_matmul", array_products, 1e5),
      try_lab("mma-arrays", array_products, 1e5, "opt-mma"),
      try_lab("wgmma-arrays", array_products, 1e5, "opt-wgmma"),
  };
  if (tried == 0) throw BadInput("there is no kernel ", in_quotes(argv[3]));
  return std::ranges::count(passed, false) == 0 ? 0 : 1;
} catch (const cudalabs::Error &error) {
  std::cerr << "soak: " << error.what() << '\n';
  return static_cast<int>(error.exit);
}
