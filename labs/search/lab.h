// The search lab as the harness sees it.
#pragma once

#include "search/problem.h"

namespace cudalabs::search {

std::vector<Variant> variants();
std::vector<Case> cases();
std::unique_ptr<Problem> random_problem(Random &random);
Exit run_on_files(const Lab &lab, const Options &options);

// The keyword is the contents of --keyword-file if there is one, and otherwise `typed`.
Query query_from(const Options &options, const std::string &typed);

}  // namespace cudalabs::search
