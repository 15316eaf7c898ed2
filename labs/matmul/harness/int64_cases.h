// The products of int64 in `check` and `bench`. They have variants of their own.
#pragma once

#include "matmul/harness/lab.h"
#include "matmul/tool/int64.h"

namespace cudalabs::matmul {

constexpr ValueRange any_int64{INT64_MIN, INT64_MAX};

// Has each chosen variant stand for its namesake on int64, if it has one.
Problem with_int64_variants(Problem problem);

std::vector<Case> int64_cases();
Problem random_int64_problem(Random &random);

}  // namespace cudalabs::matmul
