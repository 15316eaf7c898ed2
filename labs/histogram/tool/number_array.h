// Numbers of a type that is known only at run time.
#pragma once

#include <variant>
#include <vector>

#include "common/io/number.h"
#include "histogram/library/job.h"

namespace cudalabs::histogram {

using NumberArray = std::variant<std::vector<uint32_t>, std::vector<uint8_t>, std::vector<uint64_t>,
                                 std::vector<int64_t>, std::vector<float>, std::vector<double>>;

inline size_t size_of(const NumberArray &array) {
  return std::visit([](const auto &all) { return all.size(); }, array);
}

inline Numbers numbers_of(const NumberArray &array) {
  return std::visit([](const auto &all) { return numbers_at(all.data()); }, array);
}

// A long double holds any of them exactly.
inline long double value_at(const NumberArray &array, size_t index) {
  return std::visit([&](const auto &all) -> long double { return all[index]; }, array);
}

inline std::string text_at(const NumberArray &array, size_t index) {
  return std::visit([&](const auto &all) { return shortest_text(all[index]); }, array);
}

}  // namespace cudalabs::histogram
