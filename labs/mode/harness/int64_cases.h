// The int64 inputs of `check` and `bench`. They have variants of their own.
#pragma once

#include "mode/harness/lab.h"

namespace cudalabs::mode {

// Values are stretched and then moved, which keeps their counts. Unless they wrap, it also keeps
// their order.
struct Widening {
  uint64_t factor = 1;
  int64_t shift = 0;
};

// The same values as int64. So are the other data that it is given later, in any way.
Problem widened(const Problem &narrow, Widening how);
Problem widened_at_random(const Problem &narrow, Random &random);

std::vector<Case> int64_cases();

}  // namespace cudalabs::mode
