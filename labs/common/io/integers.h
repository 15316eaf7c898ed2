// Narrows a reader's values to the integers that a lab takes.
#pragma once

#include <cmath>
#include <string_view>
#include <utility>
#include <vector>

#include "common/errors.h"
#include "common/io/number.h"
#include "common/io/value_reader.h"

namespace cudalabs {

struct IntegerRange {
  int64_t low, high;    // Both included, and within 32 bits.
  std::string meaning;  // Completes "7 is out of range ...".

  template <class T>
  bool contains(T value) const {
    if constexpr (std::floating_point<T>) {
      const double exact = value;
      return exact >= static_cast<double>(low) && exact <= static_cast<double>(high) &&
             exact == std::trunc(exact);
    } else {
      return std::cmp_greater_equal(value, low) && std::cmp_less_equal(value, high);
    }
  }
};

// Appends the reader's next batch to `integers`, or returns false at the end. A value that is not
// in `range` throws BadInput, with the value and its place.
template <class Integer>
bool read_integers(ValueReader &reader, const IntegerRange &range, std::vector<Integer> &integers) {
  const std::optional<Batch> batch = reader.next();
  if (!batch) return false;
  const auto append = [&](auto values) {
    for (size_t i = 0; i < values.size(); ++i) {
      if (range.contains(values[i])) continue;
      const bool is_whole = values[i] == std::trunc(values[i]);
      throw BadInput(reader.place(i), ": ", shortest_text(values[i]),
                     is_whole ? " is out of range " + range.meaning : " is not an integer");
    }
    integers.insert(integers.end(), values.begin(), values.end());
  };
  std::visit(append, *batch);
  return true;
}

}  // namespace cudalabs
