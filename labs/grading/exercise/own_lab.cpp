#include "grading/exercise/own_lab.h"

#include <set>

#include "common/harness/machine.h"

namespace cudalabs::own {
namespace {

std::string text_of(const Parameter &parameter) {
  const auto [kind, bytes] = parameter.type;
  const std::string type =
      kind == ScalarType::real
          ? (bytes == 4 ? "float" : "double")
          : concat(kind == ScalarType::signed_integer ? "int" : "uint", 8 * bytes, "_t");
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
size_t size_for(const Argument &number, ScalarType type, size_t position) {
  if (type.kind == ScalarType::real)
    return std::bit_cast<size_t>(static_cast<double>(number.value));
  const long double count = std::ldexp(1.0L, 8 * type.bytes);
  const long double least = type.kind == ScalarType::signed_integer ? -count / 2 : 0;
  if (number.value < least || number.value >= least + count ||
      number.value != std::floor(number.value)) {
    throw BadInput("cases.cpp: argument ", position + 1, " is ", number.value, ", which is no ",
                   text_of(Parameter{Parameter::number, type}));
  }
  return number.value < 0 ? static_cast<int64_t>(number.value) : static_cast<size_t>(number.value);
}

// The same inputs, checked and with the reference's answer.
Inputs solved(const Inputs &inputs, const Functions &functions) {
  using Layout = std::tuple<Sizes, Sizes, Sizes, size_t>;
  return [=, first = std::make_shared<std::optional<Layout>>()](Random &random) {
    const Arguments arguments = checked(inputs(random), functions);
    const Layout layout{arguments.sizes, arguments.call().input_bytes, arguments.output_offsets,
                        arguments.output_bytes};
    if (std::exchange(*first, layout).value_or(layout) != layout)
      throw BadInput(
          "cases.cpp: a case must give the same sizes and numbers with every seed; choose those in "
          ".random_case");
    std::vector<std::byte> gold = room_for_outputs(arguments);
    functions.reference.run(arguments.call_on_host(gold));
    return with_gold(arguments, std::move(gold), functions);
  };
}

}  // namespace

Arguments checked(Arguments arguments, const Functions &functions) {
  if (!arguments.gold.empty()) throw BadInput("cases.cpp: only the reference may give an answer");
  const std::vector<Argument> given = described(arguments);
  const auto fits = [](const Argument &argument, const Parameter &taken) {
    return argument.role == taken.role &&
           (taken.role == Parameter::number || argument.type == taken.type);
  };
  if (!std::ranges::equal(given, functions.of_reference, fits)) {
    throw BadInput("cases.cpp: a case gives ", list_of(given), ", but ref_", functions.suffix,
                   " takes ", list_of(functions.of_reference));
  }
  for (size_t i = 0, numbers = 0; i < given.size(); ++i) {
    if (given[i].role == Parameter::number)
      arguments.sizes[numbers++] = size_for(given[i], functions.of_reference[i].type, i);
  }
  return arguments;
}

Lab lab_of(Exercise exercise, const Functions &functions) {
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
  const auto holds_floats = [](const Parameter &it) {
    return it.role == Parameter::output && it.type.kind == ScalarType::real;
  };
  if (!exercise.tolerance && std::ranges::any_of(functions.of_reference, holds_floats))
    throw BadInput("cases.cpp: an output holds floats, so the exercise needs a .tolerance");
  std::set<std::string> taken = {counted_case, graded_case};
  for (auto &[name, inputs, size] : exercise.cases) {
    const bool is_plain =
        !name.empty() &&
        name.find_first_not_of(
            "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.") == name.npos;
    if (!is_plain || !taken.insert(name).second || name.starts_with("random-")) {
      throw BadInput("cases.cpp: the name '", name,
                     "' is taken, or has more than letters, digits and - _ .");
    }
    inputs = solved(inputs, functions);
  }
  exercise.random_case = [=, choose = exercise.random_case](Random &random) {
    return solved(choose(random), functions);
  };
  // With a smaller input, work on the host could not be told from a few results that come back.
  exercise.counted = [inputs = solved(exercise.counted, functions)](Random &random) {
    Arguments arguments = inputs(random);
    if (std::ranges::max(arguments.call().input_bytes) >= 4096) return arguments;
    throw BadInput("cases.cpp: .counted needs an input of at least 4096 bytes");
  };
  exercise.timed = solved(exercise.timed, functions);
  const Lab lab{
      .name = functions.lab_name,
      .summary = concat("Compares opt_", functions.suffix, " with ref_", functions.suffix, "."),
      .function_suffix = functions.suffix,
      .variants = {functions.kernel, floor_that_reads(most_arguments)},
      .past_random_sizes = counted_case,
      .largest_simulated_case = 4 << 20};
  return lab_of(exercise, rules_of(exercise), lab);
}

}  // namespace cudalabs::own
