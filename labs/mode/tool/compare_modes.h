// Judges a mode.
#pragma once

#include <vector>

#include "common/errors.h"
#include "mode/ref_mode.h"

namespace cudalabs::mode {

using Values = std::vector<int32_t>;

template <class Result>
Fault compare_modes(Result claimed, Result gold) {
  if (claimed == gold) return std::nullopt;
  return concat("the mode is ", claimed.value, " with count ", claimed.count, ", but should be ",
                gold.value, " with count ", gold.count);
}

}  // namespace cudalabs::mode
