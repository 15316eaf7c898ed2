// Turns a course's own exercise into a Lab, which the harness and the grader know what to do with.
#pragma once

#include "grading/exercise/exercise.h"

namespace cudalabs::own {

template <class T>
Parameter parameter_of() {
  using Element = std::remove_cv_t<std::remove_pointer_t<T>>;
  if constexpr (std::is_same_v<T, cudaStream_t>) {
    return {Parameter::stream};
  } else if constexpr (std::is_same_v<T, void *>) {
    return {Parameter::workspace};
  } else if constexpr (std::is_pointer_v<T>) {
    const bool is_input = std::is_const_v<std::remove_pointer_t<T>>;
    return {is_input ? Parameter::input : Parameter::output, NumberType::of<Element>()};
  } else {
    return {Parameter::number, NumberType::of<T>()};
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
Lab lab_of(const Exercise &exercise, const Functions &functions);
Operands operands_of(const Arguments &arguments, const Functions &functions);
std::vector<std::byte> room_for_outputs(const Operands &operands);
Call call_on_host(const Operands &operands, std::vector<std::byte> &outputs);
// `gold` is the reference's outputs for `arguments`, which `inputs` has made.
Problem problem_of(const Inputs &inputs, const Arguments &arguments, std::vector<std::byte> gold,
                   const std::optional<Tolerance> &tolerance, const Functions &functions);

// In outputs.cpp. All outputs lie in one buffer, with guards of poison between them.
size_t bytes_of(const Argument &output);
Fault find_wrong_element(const Argument &output, Bytes actual, Bytes gold, Tolerance tolerance);

inline size_t no_workspace() { return 0; }

}  // namespace cudalabs::own
