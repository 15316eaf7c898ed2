// Which method the sample chooses. `check` sees only that the answer is right.
#include "common/harness/trial.h"
#include "mode/harness/int64_cases.h"
#include "mode/harness/lab.h"
#include "mode/harness/opt_methods.h"
#include "support.h"

namespace cudalabs::mode {
namespace {

using ModeMethods = GpuTest;

std::string methods_for(const Problem &problem) {
  const Lab whole = lab();
  for (auto &uses : method_uses) uses = 0;
  Trial trial(*problem.variant_for(find_named(whole.variants, "opt-sampled", "variant")), problem);
  trial.call();
  EXPECT_EQ(trial.find_fault(), std::nullopt);
  std::string names;
  for (size_t i = 0; i < method_names.size(); ++i) {
    if (method_uses[i] > 0) names += concat(names.empty() ? "" : " ", method_names[i]);
  }
  return names;
}

std::string methods_for(const char *case_name) {
  return methods_for(find_named(lab().cases, case_name, "case").make_from(0));
}

TEST_F(ModeMethods, SuitTheData) {
  EXPECT_EQ(methods_for("top-of-range"), "range");
  EXPECT_EQ(methods_for("across-zero"), "wide-range");
  EXPECT_EQ(methods_for("scattered-keys"), "hashing");
  EXPECT_EQ(methods_for("ascending"), "runs");
  EXPECT_EQ(methods_for("descending"), "runs");
  EXPECT_EQ(methods_for("skewed"), "favourite");
}

TEST_F(ModeMethods, FallBackToThePartition) {
  Random random(0);
  std::vector<int32_t> tied(32'000);  // A favourite that ties cannot be proven.
  for (size_t i = 0; i < tied.size(); ++i) tied[i] = i % 16 < 2 ? i % 16 + 7 : random.next();
  EXPECT_EQ(methods_for(problem_of(rules(), arguments_of(tied))), "favourite partition");
}

TEST_F(ModeMethods, SuitInt64Too) {
  EXPECT_EQ(methods_for("int64-top-of-range"), "range");
  EXPECT_EQ(methods_for("int64-across-zero"), "wide-range");
  EXPECT_EQ(methods_for("int64-scattered-keys"), "hashing");
  EXPECT_EQ(methods_for("int64-descending"), "runs");
  EXPECT_EQ(methods_for("int64-skewed"), "favourite");
  Random random(0);
  std::vector<int32_t> distinct(200'000);
  for (int32_t &value : distinct) value = static_cast<int32_t>(random.next());
  const std::string methods =
      methods_for(widened(problem_of(rules(), arguments_of(distinct)), {1, int64_t{1} << 60}));
  EXPECT_TRUE(methods == "half-sort" || methods == "partition") << methods;  // On a small GPU.
}

using ModeWorkspace = GpuTest;

TEST_F(ModeWorkspace, OfInt64IsLittleOverTwiceTheInput) {
  for (size_t size = 1; size <= UINT32_MAX; size += size / 8 + 1)
    ASSERT_LE(opt_mode_i64_workspace_bytes(size), 17 * size + (18 << 20)) << size;
}

}  // namespace
}  // namespace cudalabs::mode
