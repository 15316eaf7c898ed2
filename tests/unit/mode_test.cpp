// Which method the sample chooses. `check` sees only that the answer is right.
#include "common/harness/trial.h"
#include "mode/harness/lab.h"
#include "mode/harness/opt_methods.h"
#include "support.h"

namespace cudalabs::mode {
namespace {

using ModeMethods = GpuTest;

std::string methods_for(const char *case_name) {
  const Lab whole = lab();
  const Problem problem = find_named(whole.cases, case_name, "case").make_from(0);
  for (auto &uses : method_uses) uses = 0;
  Trial trial(find_named(whole.variants, "opt-sampled", "variant"), problem);
  trial.call();
  EXPECT_EQ(trial.find_fault(), std::nullopt);
  std::string names;
  for (size_t i = 0; i < method_names.size(); ++i) {
    if (method_uses[i] > 0) names += concat(names.empty() ? "" : " ", method_names[i]);
  }
  return names;
}

TEST_F(ModeMethods, SuitTheData) {
  EXPECT_EQ(methods_for("top-of-range"), "range");
  EXPECT_EQ(methods_for("across-zero"), "wide-range");
  EXPECT_EQ(methods_for("scattered-keys"), "hashing");
  EXPECT_EQ(methods_for("ascending"), "runs");
  EXPECT_EQ(methods_for("descending"), "runs");
  EXPECT_EQ(methods_for("skewed"), "favourite");
}

TEST_F(ModeMethods, FallBackWhenTheSampleWasWrong) {
  EXPECT_EQ(methods_for("hidden-mode"), "range strays full-sort");
  EXPECT_EQ(methods_for("hidden-rival"), "favourite full-sort");
}

}  // namespace
}  // namespace cudalabs::mode
