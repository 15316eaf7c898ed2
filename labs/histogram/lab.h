// The histogram lab as the harness sees it.
#pragma once

#include "common/harness/lab.h"
#include "histogram/problem.h"

namespace cudalabs::histogram {

constexpr int64_t max_side = int64_t{1} << 36;

std::vector<Variant> variants();
std::vector<Case> cases();
std::unique_ptr<Problem> random_problem(Random &random);
Exit run_on_files(const Lab &lab, const Options &options);

// All but the classic run, which is in test_harness.cpp.
Lab histogram_lab();

}  // namespace cudalabs::histogram
