// Comparing an output with the reference's.
#pragma once

#include <algorithm>

#include "common/harness/lab.h"

namespace cudalabs {

template <class T>
std::span<const T> view_as(Bytes bytes) {
  return {reinterpret_cast<const T *>(bytes.data()), bytes.size() / sizeof(T)};
}

// Names the first element that differs, as in "bin 5 is 0, but should be 255".
template <class T>
Fault first_difference(std::string_view element, std::span<const T> actual,
                       std::span<const T> expected) {
  const auto [is, should_be] = std::ranges::mismatch(actual, expected);
  if (is == actual.end() && should_be == expected.end()) return std::nullopt;
  if (is == actual.end() || should_be == expected.end()) {
    return concat("there are ", actual.size(), " results, but should be ", expected.size());
  }
  return concat(element, " ", is - actual.begin(), " is ", +*is, ", but should be ", +*should_be);
}

// For `run --verify`.
inline void require_no_fault(const Fault &fault) {
  if (fault) throw WrongResult("the result differs from the reference: ", *fault);
}

}  // namespace cudalabs
