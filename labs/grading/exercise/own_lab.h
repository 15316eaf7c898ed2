// Checks a course's own exercise, and gives it the rules that follow from its headers.
#pragma once

#include "common/cli/entry_point.h"
#include "grading/exercise/exercise.h"

namespace cudalabs::own {

// The type of a number, or of an array's elements.
struct ScalarType {
  enum Kind { signed_integer, unsigned_integer, real } kind;
  size_t bytes;

  bool operator==(const ScalarType &) const = default;
  template <class T>
  static ScalarType of() {
    static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8,
                  "an exercise's functions take only numbers, and pointers to numbers");
    if (std::is_floating_point_v<T>) return {real, sizeof(T)};
    return {std::is_signed_v<T> ? signed_integer : unsigned_integer, sizeof(T)};
  }
};

struct Parameter {
  enum Role { input, output, number, workspace, stream } role;
  ScalarType type{};

  bool operator==(const Parameter &) const = default;
};

// What a case gives for a parameter.
struct Argument : Parameter {
  long double value = 0;  // Of a number. It holds any 64-bit integer.
  std::string name = {};  // The rest is of an output.
  std::vector<size_t> shape = {};
  size_t start = 0, bytes = 0;
  Fault (*compare)(const Argument &, Bytes actual, Bytes gold, Tolerance) = nullptr;
};

template <class T>
Parameter parameter_of() {
  using Element = std::remove_cv_t<std::remove_pointer_t<T>>;
  if constexpr (std::is_same_v<T, cudaStream_t>) {
    return {Parameter::stream};
  } else if constexpr (std::is_same_v<T, void *>) {
    return {Parameter::workspace};
  } else if constexpr (std::is_pointer_v<T>) {
    const bool is_input = std::is_const_v<std::remove_pointer_t<T>>;
    return {is_input ? Parameter::input : Parameter::output, ScalarType::of<Element>()};
  } else {
    return {Parameter::number, ScalarType::of<T>()};
  }
}

template <class Result, class... Parameters>
std::vector<Parameter> parameters_of(Result (* /*function*/)(Parameters...)) {
  return {parameter_of<Parameters>()...};
}

// What the headers ref_X.h and opt_X.h declare.
struct Functions {
  std::string lab_name, suffix;  // The suffix is X.
  Variant reference, kernel;
  std::vector<Parameter> of_reference, of_kernel;
};

// These throw BadInput for a mistake in the exercise, and name the file that has it.
Lab lab_of(Exercise exercise, const Functions &functions);
Arguments checked(Arguments arguments, const Functions &functions);  // It converts the numbers.

// In outputs.cpp. `gold` is what the reference has written into room_for_outputs().
std::vector<Argument> described(const Arguments &arguments);
Arguments with_gold(Arguments arguments, std::vector<std::byte> gold, const Functions &functions);
Rules rules_of(const Exercise &exercise);

// It ends with a guard, so a reference that overruns its last output is caught too.
inline std::vector<std::byte> room_for_outputs(const Operands &operands) {
  return std::vector(operands.output_bytes + guard_bytes, std::byte{poison});
}

inline size_t no_workspace() { return 0; }

}  // namespace cudalabs::own
