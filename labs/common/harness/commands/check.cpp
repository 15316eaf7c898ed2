// The `check` command: every chosen variant on every chosen case.
#include "common/harness/work_on_host.h"

namespace cudalabs {

static std::vector<Case> cases_to_check(const Lab &lab, const Options &options) {
  const Size largest = options.has("huge")        ? Size::huge
                       : options.has("sanitizer") ? Size::quick
                                                  : Size::large;
  if (largest == Size::huge && sim::is_running()) throw BadInput("--huge needs a real GPU");
  std::vector<Case> cases = lab.select_cases(options.all("case"), largest);
  if (sim::is_running() && largest == Size::large && !options.has("case")) {
    const auto after_quick = std::ranges::find(cases, Size::full, &Case::size);
    cases.insert(after_quick, find_named(lab.cases, counted_case, "case"));
  }
  return cases;
}

Exit check(const Lab &lab, const Options &options) {
  const bool guarded = !options.has("sanitizer"), json = options.has("json");
  const std::vector<Case> cases = cases_to_check(lab, options);
  auto [variants, backend, lacks_gpu] = select_variants(lab, options);
  std::erase_if(variants, [](const Variant &each) { return each.is_floor; });

  enum Outcome { passed, failed, skipped };
  std::vector<std::array<size_t, 3>> counts(variants.size() + 1);  // The last is the total.
  std::vector<std::string> failures;
  std::vector budgets(variants.size(),
                      SimulationBudget(SimulationBudget::for_named_cases, /*margin=*/1.25));
  size_t too_large = 0;
  for (const Case &test_case : cases) {
    const CaseCheck checker{test_case, options.seed, options.words[0], guarded};
    const bool is_watched = sim::is_running() && test_case.name == counted_case;
    // A single variant gets all that the grader would simulate. Several get only what is small.
    const bool is_named = options.has("case"), is_alone = variants.size() == 1;
    const bool is_large = is_alone ? test_case.size >= Size::large && !is_watched
                                   : test_case.size != Size::quick && !is_watched &&
                                         checker.first.work > lab.largest_simulated_case;
    for (size_t i = 0; i < variants.size(); ++i) {
      const Variant *variant = checker.first.variant_for(variants[i]);
      if (variant == nullptr) continue;
      bool can_run = variant->backend == Backend::cpu || backend == Backend::cuda;
      // The simulator would find the same fault in every case, so one report is enough.
      if (sim::is_running())
        can_run = counts[i][failed] == 0 && !is_skipped_by_simulator(variants[i]);
      if (sim::is_running() && can_run && !is_named &&
          (is_large || (!is_alone && budgets[i].is_spent()))) {
        can_run = false;
        ++too_large;
      }
      const auto try_case = [&] {
        return is_watched ? find_work_on_host(lab, checker, *variant)
                          : checker.find_fault(*variant);
      };
      Fault fault;
      try {
        if (can_run)
          fault = is_named
                      ? try_case()
                      : budgets[i].spend_on(is_watched ? Size::quick : test_case.size, try_case);
      } catch (const sim::TooLong &) {
        can_run = false;
        ++too_large;
      }
      const Outcome outcome = !can_run ? skipped : fault ? failed : passed;
      for (const size_t row : {i, variants.size()}) ++counts[row][outcome];
      if (fault) failures.push_back(*fault);
      if (fault && !json) std::cout << "FAILED " << *fault << '\n' << std::flush;
    }
  }

  note_cases_too_large(too_large);
  if (sim::is_running() && !json) std::cout << "On " << simulated_card() << ", not on a GPU:\n";

  const auto summary = [](const auto &of) {
    return concat(of[passed], " passed, ", of[failed], " failed, ", of[skipped], " skipped");
  };
  for (size_t i = 0; i < variants.size() && !json; ++i)
    std::cout << variants[i].name << " (" << summary(counts[i]) << ")\n";
  const auto &total = counts.back();
  JsonObject report = json_report(lab.name, backend).add("seed", options.seed);
  report.add("passed", total[passed]).add("failed", total[failed]).add("skipped", total[skipped]);
  std::cout << (json ? report.add("failures", failures).text() : summary(total)) << '\n';
  if (total[passed] + total[failed] > 0) return failures.empty() ? Exit::ok : Exit::failed;
  if (total[skipped] > 0) throw NoGpu("nothing was checked, for lack of a GPU");
  throw BadInput("nothing was checked: these variants take none of these cases");
}

}  // namespace cudalabs
