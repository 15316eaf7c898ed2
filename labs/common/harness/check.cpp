// The `check` command: every chosen variant on every chosen case.
#include "common/harness/case_check.h"

namespace cudalabs {

Exit check(const Lab &lab, const Options &options) {
  const bool guarded = !options.has("sanitizer"), json = options.has("json");
  const auto cases = lab.select_cases(options.all("case"), guarded ? Size::full : Size::quick);
  auto [variants, backend] = select_variants(lab, options);
  std::erase_if(variants, [](const Variant &each) { return each.is_floor; });

  enum Outcome { passed, failed, skipped };
  std::vector<std::array<size_t, 3>> counts(variants.size() + 1);  // The last is the total.
  std::vector<std::string> failures;
  for (const Case &test_case : cases) {
    const CaseCheck checker{test_case, options.seed, options.words[0], guarded};
    for (size_t i = 0; i < variants.size(); ++i) {
      const Variant *variant = checker.first.variant_for(variants[i]);
      if (variant == nullptr) continue;
      const bool can_run = variant->backend == Backend::cpu || backend == Backend::cuda;
      const Fault fault = can_run ? checker.find_fault(*variant) : std::nullopt;
      const Outcome outcome = !can_run ? skipped : fault ? failed : passed;
      for (const size_t row : {i, variants.size()}) ++counts[row][outcome];
      if (fault) failures.push_back(*fault);
      if (fault && !json) std::cout << "FAILED " << *fault << '\n' << std::flush;
    }
  }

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
