// Values of every kind that opt_mode has a method for, and of kinds that only look so.
#pragma once

#include "mode/harness/lab.h"

namespace cudalabs::mode {

inline Values values_of_any_kind(size_t size, Random &random) {
  Values values = close_counts(size, random);
  const auto overwrite = [&](size_t count, auto draw) {
    for (size_t i = 0; i < count; ++i) values[random.below(size)] = static_cast<int32_t>(draw());
  };
  if (random.below(4) == 0)
    overwrite(size / (1 + random.size(7)), [one = random.next()] { return one; });
  if (random.below(4) == 0) std::ranges::sort(values);
  if (random.below(2) == 0) std::ranges::reverse(values);
  if (random.below(3) == 0) overwrite(random.size(4), [&] { return random.next(); });
  if (random.below(3) == 0) {  // Strangers, few or many.
    const uint32_t strangers = 1 + random.size(20), first = random.next();
    overwrite(random.below(size), [&] { return first + random.below(strangers) * 2654435761U; });
  }
  return values;
}

inline Problem problem_of_any_kind(size_t size, size_t misalignment, Random &random) {
  Problem problem = problem_of(
      rules(), arguments_of(values_of_any_kind(size, random)).misaligned_by({misalignment}));
  problem.with_other_data = [=](Random &other) {
    return problem_of_any_kind(size, misalignment, other);
  };
  return problem;
}

inline Problem random_problem_of_any_kind(Random &random) {
  const size_t size = random.below(8) == 0 ? 200'000 + random.size(16) : 1 + random.size(17);
  return problem_of_any_kind(size, sizeof(int32_t) * random.below(4), random);
}

}  // namespace cudalabs::mode
