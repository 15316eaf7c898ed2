#include "common/harness/check.h"

#include <iostream>

#include "common/harness/report.h"
#include "common/harness/selection.h"
#include "common/harness/trial.h"

namespace cudalabs {
namespace {

constexpr int random_cases = 40;
constexpr int quick_random_cases = 4;

struct Tally {
  size_t passed = 0;
  size_t failed = 0;
  size_t skipped = 0;
};

std::ostream &operator<<(std::ostream &out, const Tally &tally) {
  return out << tally.passed << " passed, " << tally.failed << " failed, " << tally.skipped
             << " skipped";
}

}  // namespace

Exam::Exam(const Case &test_case, const Options &options)
    : case_(test_case), options_(options), first_(test_case.make_from(options.seed())) {
  Random random(options.seed(), test_case.name + ", second call");
  second_ = first_->with_other_data(random);
}

Fault Exam::find_fault(const Variant &variant) const {
  Trial trial(variant, *first_, {.guarded = !options_.has("sanitizer")});
  trial.call();
  Fault fault = trial.find_fault();
  if (!fault) {
    trial.load(*second_);
    trial.call();
    fault = trial.find_fault();
    if (!fault) return std::nullopt;
    fault = "on a second call with other data, " + *fault;
  }
  return concat(variant.name, " on ", case_.name, ": ", *fault,
                "; to reproduce: ", options_.program(), " check ", options_.seed(), " --variant ",
                variant.name, " --case ", case_.name);
}

std::vector<Case> all_cases(const Lab &lab) {
  std::vector<Case> cases = lab.cases;
  for (int i = 1; i <= random_cases; ++i) {
    const Size size = i <= quick_random_cases ? Size::quick : Size::full;
    cases.push_back({concat("random-", i), size, lab.random_problem});
  }
  return cases;
}

Exit check(const Lab &lab, const Options &options) {
  const Size largest = options.has("sanitizer") ? Size::quick : Size::full;
  const std::vector<Case> cases = all_cases(lab);
  const auto chosen =
      select_cases(cases, options, [&](const Case &c) { return c.size <= largest; });
  Selection selection(lab, options);
  std::erase_if(selection.variants, [](const Variant *variant) { return variant->is_floor; });

  std::vector<Tally> tallies(selection.variants.size());
  std::vector<std::string> failures;
  for (const Case *test_case : chosen) {
    const Exam exam(*test_case, options);
    for (size_t i = 0; i < tallies.size(); ++i) {
      if (!exam.is_for(*selection.variants[i])) continue;
      if (!selection.can_run(*selection.variants[i])) {
        ++tallies[i].skipped;
      } else if (const Fault fault = exam.find_fault(*selection.variants[i])) {
        ++tallies[i].failed;
        failures.push_back(*fault);
        if (!options.has("json")) std::cout << "FAILED " << *fault << '\n' << std::flush;
      } else {
        ++tallies[i].passed;
      }
    }
  }

  Tally total;
  for (size_t i = 0; i < tallies.size(); ++i) {
    total.passed += tallies[i].passed;
    total.failed += tallies[i].failed;
    total.skipped += tallies[i].skipped;
    if (!options.has("json"))
      std::cout << selection.variants[i]->name << " (" << tallies[i] << ")\n";
  }
  if (options.has("json")) {
    std::cout << json_report(lab, selection.backend())
                     .add("seed", options.seed())
                     .add("passed", total.passed)
                     .add("failed", total.failed)
                     .add("skipped", total.skipped)
                     .add("failures", failures)
                     .line();
  } else {
    std::cout << total << '\n';
  }
  return total.failed == 0 ? Exit::ok : Exit::failed;
}

}  // namespace cudalabs
