// The inputs of `check` and `bench` that are arrays of any type: their modes, and their lists of
// distinct values. They have variants of their own.
#pragma once

#include "common/harness/lab.h"
#include "common/harness/strided.h"
#include "common/include/cudalabs/mode.h"

namespace cudalabs::mode {

struct ArraySpec {
  NumberType type;
  Shape shape;
  DrawNumber draw;
  std::optional<Strides> strides = {};
  Nans nans = Nans::count;
  size_t most_listed = 0;  // If not zero, the job is to list the distinct values.

  // The output is the counts, and then the values.
  size_t entries() const { return most_listed != 0 ? most_listed : shape.series(); }
  ValueCounts output_of(const Call &call) const {
    auto *counts = static_cast<uint64_t *>(call.output);
    return {counts + entries(), counts};
  }
  Numbers input_of(const Call &call) const {
    return Placement(type, shape, strides).in(call.inputs[0]);
  }
  // Gives no room for a list that is too long.
  MakeRoom room_in(const Call &call) const {
    return [room = output_of(call), most = most_listed](size_t distinct) {
      return distinct <= most ? room : ValueCounts();
    };
  }
};

Problem array_problem(const ArraySpec &spec, Random &random);
ArraySpec random_array_spec(Random &random);
inline Problem random_array_problem(Random &random) {
  return array_problem(random_array_spec(random), random);
}
std::vector<Case> array_cases();

}  // namespace cudalabs::mode
