// An option's value such as 256x4096.
#pragma once

#include "common/cli/options.h"

namespace cudalabs {

// Throws BadInput, naming `what`, unless each side is an integer from `low` to `high`.
inline std::vector<size_t> sides_argument(std::string_view what, std::string_view text, int64_t low,
                                          int64_t high) {
  std::vector<size_t> sides;
  for (size_t start = 0, end = 0; end < text.size() || sides.empty(); start = end + 1) {
    end = std::min(text.find('x', start), text.size());
    sides.push_back(integer_argument(what, text.substr(start, end - start), low, high));
  }
  return sides;
}

}  // namespace cudalabs
