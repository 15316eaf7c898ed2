// The check of given edges.
#pragma once

#include <optional>
#include <span>

namespace cudalabs::histogram {

// The index of the first edge that is not above the one before it, as NaN never is.
template <class T>
std::optional<size_t> first_not_rising(std::span<const T> edges) {
  for (size_t i = 1; i < edges.size(); ++i) {
    if (!(edges[i] > edges[i - 1])) return i;
  }
  return std::nullopt;
}

}  // namespace cudalabs::histogram
