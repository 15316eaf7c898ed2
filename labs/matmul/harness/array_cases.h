// The inputs of `check` and `bench` that are stacks of any integers, with any strides. They have
// variants of their own.
#pragma once

#include "common/harness/lab.h"
#include "common/harness/strided.h"
#include "matmul/library/arguments.h"

namespace cudalabs::matmul {

struct FactorSpec {
  NumberType type;
  std::optional<Strides> strides = {};
  unsigned bits = 64;  // The values need no more, nor more than the type has.
};

struct ArraySpec {
  size_t m, n, k;
  FactorSpec a, b;
  NumberType c_type;
  Shape stack = {};
  bool is_gram = false;  // B lies in A's buffer.

  Placement of_a() const { return {a.type, stacked(stack, m, k), a.strides}; }
  Placement of_b() const { return {b.type, stacked(stack, k, n), b.strides}; }
  ArrayProduct product_of(const Call &call) const {
    return {m,
            n,
            k,
            of_a().in(call.inputs[0]),
            of_b().in(call.inputs[is_gram ? 0 : 1]),
            c_type,
            call.output,
            stack};
  }
};

Problem array_problem(const ArraySpec &spec, Random &random);
ArraySpec random_array_spec(Random &random);
inline Problem random_array_problem(Random &random) {
  return array_problem(random_array_spec(random), random);
}
std::vector<Case> array_cases();

}  // namespace cudalabs::matmul
