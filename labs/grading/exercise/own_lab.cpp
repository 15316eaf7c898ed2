#include "grading/exercise/own_lab.h"

#include "common/harness/machine.h"

namespace cudalabs::own {
namespace {

constexpr size_t guard_bytes = 4096;  // Of poison, on each side of an output that has a neighbour.

std::string text_of(const Parameter &parameter) {
  const auto [kind, bytes] = parameter.type;
  const std::string type =
      kind == NumberType::real
          ? (bytes == 4 ? "float" : "double")
          : concat(kind == NumberType::signed_integer ? "int" : "uint", 8 * bytes, "_t");
  const std::string texts[] = {"const " + type + " *", type + " *", type, "void *", "cudaStream_t"};
  return texts[parameter.role];
}

std::string list_of(const auto &parameters) {
  std::string text;
  for (const Parameter &each : parameters) text += (text.empty() ? "" : ", ") + text_of(each);
  return "(" + text + ")";
}

void check_headers(const Functions &functions) {
  const std::string ref = "ref_" + functions.suffix, opt = "opt_" + functions.suffix;
  const std::vector<Parameter> &own = functions.of_reference;
  const auto count = [&](Parameter::Role role) -> size_t {
    return std::ranges::count(own, role, &Parameter::role);
  };
  const size_t inputs = count(Parameter::input), outputs = count(Parameter::output),
               numbers = count(Parameter::number);
  if (inputs == 0 || outputs == 0 || inputs + outputs + numbers < own.size() ||
      std::max({inputs, outputs, numbers}) > most_arguments) {
    throw BadInput(ref, ".h: ", ref, " must take 1 to ", most_arguments,
                   " inputs (const T *), as many outputs (T *), "
                   "up to as many numbers, and nothing else, but it takes ",
                   list_of(own));
  }
  std::vector<Parameter> wanted = own;
  if (std::ranges::count(functions.of_kernel, Parameter::workspace, &Parameter::role) > 0)
    wanted.insert(wanted.end(), {parameter_of<void *>(), parameter_of<size_t>()});
  wanted.push_back({Parameter::stream});
  if (functions.of_kernel != wanted)
    throw BadInput(opt, ".h: ", opt, " must take ", list_of(wanted), ", but it takes ",
                   list_of(functions.of_kernel));
}

// As CallReader reads it.
size_t size_for(const Argument &number, NumberType type, size_t position) {
  if (type.kind == NumberType::real)
    return std::bit_cast<size_t>(static_cast<double>(number.value));
  const long double count = std::ldexp(1.0L, 8 * type.bytes);
  const long double least = type.kind == NumberType::signed_integer ? -count / 2 : 0;
  if (number.value < least || number.value >= least + count ||
      number.value != std::floor(number.value)) {
    throw BadInput("cases.cpp: argument ", position + 1, " is ", number.value, ", which is no ",
                   text_of(Parameter{Parameter::number, type}));
  }
  return number.value < 0 ? static_cast<int64_t>(number.value) : static_cast<size_t>(number.value);
}

bool is_untouched(Bytes guard) {
  return std::ranges::count(guard, std::byte{poison}) == std::ssize(guard);
}

Fault find_fault(const Arguments &arguments, const Operands &operands, Bytes actual, Bytes gold,
                 Tolerance tolerance) {
  size_t outputs = 0;
  for (const Argument &output : arguments) {
    if (output.role != Parameter::output) continue;
    const size_t start = operands.output_offsets[outputs++], bytes = bytes_of(output);
    const Bytes before = actual.first(start), after = actual.subspan(start + bytes);
    if (!is_untouched(before.last(std::min(guard_bytes, before.size()))))
      return output.name + " was written out of bounds, before its start";
    if (!is_untouched(after.first(std::min(guard_bytes, after.size()))))
      return output.name + " was written out of bounds, past its end";
    if (Fault fault = find_wrong_element(output, actual.subspan(start, bytes),
                                         gold.subspan(start, bytes), tolerance))
      return fault;
  }
  return std::nullopt;
}

Problem make_problem(const Inputs &inputs, Random &random,
                     const std::optional<Tolerance> &tolerance, const Functions &functions) {
  const Arguments arguments = inputs(random);
  const Operands operands = operands_of(arguments, functions);
  std::vector<std::byte> gold = room_for_outputs(operands);
  functions.reference.run(call_on_host(operands, gold));
  return problem_of(inputs, arguments, std::move(gold), tolerance, functions);
}

cudaError_t read_inputs(const Call &call) {
  cudaError_t status = cudaSuccess;
  for (size_t i = 0; i < most_arguments && status == cudaSuccess; ++i) {
    const size_t bytes = call.input_bytes[i];
    status = read_floor(call.inputs[i], 1, bytes, bytes, call.workspace, call.stream);
  }
  return status;
}

}  // namespace

Operands operands_of(const Arguments &arguments, const Functions &functions) {
  const auto fits = [](const Argument &given, const Parameter &taken) {
    return given.role == taken.role &&
           (given.role == Parameter::number || given.type == taken.type);
  };
  if (!std::ranges::equal(arguments, functions.of_reference, fits)) {
    throw BadInput("cases.cpp: a case gives ", list_of(arguments), ", but ref_", functions.suffix,
                   " takes ", list_of(functions.of_reference));
  }
  Operands operands{};
  size_t outputs = 0, numbers = 0;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Argument &argument = arguments[i];
    if (argument.role == Parameter::input) operands.inputs.push_back(argument.bytes);
    if (argument.role == Parameter::number)
      operands.sizes[numbers++] = size_for(argument, functions.of_reference[i].type, i);
    if (argument.role != Parameter::output) continue;
    const size_t start =
        outputs == 0 ? 0 : (operands.output_bytes + 2 * guard_bytes + 255) / 256 * 256;
    operands.output_offsets[outputs++] = start;
    operands.output_bytes = start + bytes_of(argument);
  }
  return operands;
}

// A reference that overruns its last output is caught too.
std::vector<std::byte> room_for_outputs(const Operands &operands) {
  return std::vector(operands.output_bytes + guard_bytes, std::byte{poison});
}

Call call_on_host(const Operands &operands, std::vector<std::byte> &outputs) {
  Call call = operands.call();
  std::ranges::transform(operands.inputs, call.inputs.begin(), &Bytes::data);
  call.output = outputs.data();
  return call;
}

Problem problem_of(const Inputs &inputs, const Arguments &arguments, std::vector<std::byte> gold,
                   const std::optional<Tolerance> &tolerance, const Functions &functions) {
  const Operands operands = operands_of(arguments, functions);
  for (const Argument &each : arguments) {
    if (each.role == Parameter::output && each.type.kind == NumberType::real && !tolerance)
      throw BadInput("cases.cpp: ", each.name, " holds floats, so the exercise needs a .tolerance");
  }
  // The reference must pass its own test.
  if (const Fault fault = find_fault(arguments, operands, gold, gold, {}))
    throw BadInput("ref_", functions.suffix,
                   ".cpp: with these cases, the reference is at fault: ", *fault);
  const auto judge =
      [=, kept = std::make_shared<const std::vector<std::byte>>(std::move(gold))](Bytes actual) {
        return find_fault(arguments, operands, actual, *kept, tolerance.value_or(Tolerance{}));
      };
  const auto with_other_data = [=](Random &random) {
    Problem other = make_problem(inputs, random, tolerance, functions);
    if (other.operands.call().input_bytes != operands.call().input_bytes ||
        other.operands.output_offsets != operands.output_offsets ||
        other.operands.output_bytes != operands.output_bytes ||
        other.operands.sizes != operands.sizes)
      throw BadInput(
          "cases.cpp: a case must give the same sizes and numbers with every seed; choose those in "
          ".random_case");
    return other;
  };
  size_t work = operands.output_bytes;
  for (const Bytes input : operands.inputs) work += input.size();
  return {operands, work, judge, with_other_data};
}

Lab lab_of(const Exercise &exercise, const Functions &functions) {
  check_headers(functions);
  for (const auto &[name, is_given] : {std::pair(".cases", !exercise.cases.empty()),
                                       {".random_case", !!exercise.random_case},
                                       {".counted", !!exercise.counted},
                                       {".timed", !!exercise.timed}}) {
    if (!is_given) throw BadInput("cases.cpp: this_exercise() does not set ", name);
  }
  if (exercise.tolerance &&
      std::min(exercise.tolerance->relative, exercise.tolerance->absolute) < 0)
    throw BadInput("cases.cpp: a tolerance must not be negative");
  const auto maker_of = [=, tolerance = exercise.tolerance](const Inputs &inputs) -> Maker {
    return [=](Random &random) { return make_problem(inputs, random, tolerance, functions); };
  };
  std::vector<Case> cases;
  for (const auto &[name, inputs, size] : exercise.cases) {
    const bool is_plain =
        !name.empty() &&
        name.find_first_not_of(
            "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.") == name.npos;
    if (!is_plain || named_or_null(cases, name) || name == counted_case || name == graded_case ||
        name.starts_with("random-")) {
      throw BadInput("cases.cpp: the name '", name,
                     "' is taken, or has more than letters, digits and - _ .");
    }
    cases.push_back({name, size, maker_of(inputs)});
  }
  // With a smaller input, work on the host could not be told from a few results that come back.
  const Maker counted = [make = maker_of(exercise.counted)](Random &random) {
    Problem problem = make(random);
    if (std::ranges::max(problem.operands.call().input_bytes) >= 4096) return problem;
    throw BadInput("cases.cpp: .counted needs an input of at least 4096 bytes");
  };
  cases.push_back({counted_case, Size::timed, counted});
  cases.push_back({graded_case, Size::timed, maker_of(exercise.timed)});
  const Variant floor{.name = "read",
                      .run = read_inputs,
                      .workspace_bytes = [](const Sizes &) { return 4; },
                      .is_floor = true};
  return {.name = functions.lab_name,
          .summary = concat("Compares opt_", functions.suffix, " with ref_", functions.suffix, "."),
          .function_suffix = functions.suffix,
          .variants = {functions.kernel, floor},
          .cases = cases,
          .random_problem = [=, choose = exercise.random_case](
                                Random &random) { return maker_of(choose(random))(random); },
          .past_random_sizes = counted_case,
          .largest_simulated_case = 4 << 20};
}

}  // namespace cudalabs::own
