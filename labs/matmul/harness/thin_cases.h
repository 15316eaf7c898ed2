// The benchmarks with a short side, and their floor.
#pragma once

#include "matmul/harness/lab.h"

namespace cudalabs::matmul {

// Reads A and B, and writes C: what any product must do.
template <class P>
Variant move_floor();

std::vector<Case> thin_cases();

}  // namespace cudalabs::matmul
