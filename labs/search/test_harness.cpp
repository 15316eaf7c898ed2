// The classic run: take a text and a keyword, time the reference, time the kernel, compare.
#include <iostream>

#include "common/harness/classic_run.h"
#include "common/text/sample_text.h"
#include "search/lab.h"
#include "search/ref_search.h"

using namespace cudalabs;
using namespace cudalabs::search;

namespace {

Exit classic_run(const Lab &lab, const Options &options) {
  const Query query = query_from(options, options.text("keyword").value_or("question"));
  const TextBlock text = classic_text(options);
  ClassicRun run(lab, options, /*default_iterations=*/10);

  Answer gold =
      reference_answer(text.text(), query);  // Once untimed, to make room for the offsets.
  const Matches gold_matches{gold.offsets.data(), gold.offsets.size(), &gold.total};
  TIME_IT("ref_search", run.iterations(),
          ref_search(text.data(), text.size(), query.on_host(), gold_matches););
  run.record(last_timing());

  // Allocating and copying stay outside the timing. Each trial.call() is one opt_search().
  const SearchProblem problem(text, query, gold);
  Trial trial = run.set_up(problem);
  TIME_IT(run.variant_title(), run.iterations(), trial.call(););
  run.record(last_timing());

  run.json().add("size", text.size()).add("total", gold.total);
  std::cerr << "Total matches = " << gold.total << '\n';
  return run.verdict(trial);
}

}  // namespace

int main(int argc, char **argv) {
  const std::vector<Command> run = {Command::run};
  const std::vector<Command> both = {Command::classic, Command::run};
  const Lab lab = {
      .name = "search",
      .summary =
          "Finds the byte offset of every match of a keyword. Exits with 1 if run finds none.",
      .run_arguments = "KEYWORD FILE...",
      .function_suffix = "search",
      .options =
          {
              input_option(),
              text_size_option(),
              {"keyword", "K", {Command::classic}, "the classic run's keyword (default: question)"},
              {"keyword-file", "F", both, "take every byte of F as the keyword"},
              {"ignore-case", "", both, "let ASCII letters match in either case"},
              {"count", "", run, "print only the number of matches"},
              {"no-overlap", "", run, "skip a match that starts inside the one before it"},
              {"line-number", "", run, "print line:offset"},
              {"max-count", "N", run, "stop reading a file after N matches"},
          },
      .variants = variants(),
      .cases = cases(),
      .random_problem = random_problem,
      .classic_run = classic_run,
      .run_on_files = run_on_files,
  };
  return lab_main(lab, argc, argv);
}
