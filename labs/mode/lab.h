// The mode lab as the harness sees it.
#pragma once

#include "mode/problem.h"

namespace cudalabs::mode {

std::vector<Variant> variants();
std::vector<Case> cases();
std::unique_ptr<Problem> random_problem(Random &random);
Exit run_on_files(const Lab &lab, const Options &options);

}  // namespace cudalabs::mode
