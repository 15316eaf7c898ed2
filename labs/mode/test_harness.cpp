// The classic run: draw the values, time the reference, time the kernel, compare.
#include <iostream>

#include "common/harness/classic_run.h"
#include "common/harness/compare.h"
#include "common/harness/file_options.h"
#include "mode/cpu_mode.h"
#include "mode/lab.h"

using namespace cudalabs;
using namespace cudalabs::mode;

namespace {

template <class Items, class Show = std::identity>
void print_stage(const char *title, const Items &items, Show show = {}) {
  std::cout << title << '\n';
  for (const auto &item : items) std::cout << std::invoke(show, item) << ' ';
  std::cout << '\n';
}

void print_stages(Values values, Mode mode) {
  print_stage("initial data", values);
  std::ranges::sort(values);
  print_stage("sorted data", values);
  const std::vector<Mode> counts = cpu_value_counts(values.data(), values.size());
  print_stage("values", counts, &Mode::value);
  print_stage("counts", counts, &Mode::count);
  std::cout << "Modal value " << mode.value << " occurs " << mode.count << " times\n";
}

Exit classic_run(const Lab &lab, const Options &options) {
  const bool verbose = options.has("verbose");
  if (verbose && options.has("json")) throw BadInput("--verbose does not go with --json");
  const size_t size = options.integer("size", 1, INT32_MAX).value_or(verbose ? 30 : 1 << 22);
  const uint64_t range = options.integer("range", 1, int64_t{1} << 32).value_or(10);
  ClassicRun run(lab, options, /*default_iterations=*/5);

  Random random(options.seed());
  ModeProblem problem(
      draw_values(size, random, [range](Random &draws) { return draws.below(range); }));

  Mode gold{};
  TIME_IT("ref_mode", run.iterations(), gold = ref_mode(problem.values().data(), size););
  run.record(last_timing());
  problem.expect(gold);

  // Allocating and copying stay outside the timing. Each trial.call() is one opt_mode().
  Trial trial = run.set_up(problem);
  TIME_IT(run.variant_title(), run.iterations(), trial.call(););
  run.record(last_timing());

  const Mode mode = view_as<Mode>(trial.last_output())[0];
  run.json().add("size", size).add("value", mode.value).add("count", mode.count);
  if (verbose) print_stages(problem.values(), mode);
  return run.verdict(trial);
}

}  // namespace

int main(int argc, char **argv) {
  using enum Command;
  const Lab lab = {
      .name = "mode",
      .summary = "Finds the most frequent of some integers; of several, the smallest.",
      .run_arguments = "FILE",
      .function_suffix = "mode",
      .options =
          {
              {"size", "N", {classic}, "how many values (default: 2^22; with --verbose, 30)"},
              {"range", "N", {classic}, "draw them from 0 to N - 1 (default: 10)"},
              {"verbose",
               "",
               {classic},
               "show the data, the sorted data, the values and their counts"},
              {"all", "", {run}, "list every value that ties for the mode"},
              {"top", "K", {run}, "list the K most frequent values"},
              {"counts", "", {run}, "list every value"},
              column_option(),
              channel_option(),
              delimiter_option(),
              no_comments_option(),
              dtype_option(),
          },
      .variants = variants(),
      .cases = cases(),
      .random_problem = random_problem,
      .classic_run = classic_run,
      .run_on_files = run_on_files,
  };
  return lab_main(lab, argc, argv);
}
