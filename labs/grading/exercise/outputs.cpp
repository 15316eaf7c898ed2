// Finds the outputs among a case's arguments, compares them with the gold, and names the worst
// place.
#include <iomanip>

#include "grading/exercise/own_lab.h"

namespace cudalabs::own {
namespace {

std::string place_of(const Argument &output, size_t index) {
  std::string indexes;
  for (size_t axis = output.shape.size(); axis-- > 0; index /= output.shape[axis])
    indexes = concat("[", index % output.shape[axis], "]", indexes);
  return output.name + indexes;
}

// How many times the tolerance the difference is. Over 1 is wrong.
template <class T>
double error_of(T is, T should_be, Tolerance tolerance) {
  if (is == should_be) return 0;
  const double difference = std::abs(static_cast<long double>(is) - should_be);
  if (!std::is_floating_point_v<T>) return 1 + difference;
  if (!std::isfinite(difference)) return INFINITY;
  return difference / (tolerance.absolute + tolerance.relative * std::abs(double(should_be)));
}

template <class T>
Fault compare(const Argument &output, Bytes actual, Bytes gold, Tolerance tolerance) {
  const std::span<const T> is = view_as<T>(actual), should_be = view_as<T>(gold);
  T unwritten;  // As a float it is nearly 0, so a tolerance could let it through.
  std::memset(&unwritten, poison, sizeof unwritten);
  size_t wrong = 0, worst = 0;
  double worst_error = 0;
  for (size_t i = 0; i < is.size(); ++i) {
    const bool is_unwritten = std::is_floating_point_v<T> && is[i] == unwritten;
    const double error = is_unwritten ? INFINITY : error_of(is[i], should_be[i], tolerance);
    wrong += error <= 1 ? 0 : 1;
    if (error > worst_error) worst_error = error, worst = i;
  }
  if (wrong == 0) return std::nullopt;
  const auto digits = std::setprecision(std::numeric_limits<T>::max_digits10);
  const bool was_left = is[worst] == unwritten && sizeof(T) > 1;
  std::string text = concat(digits, place_of(output, worst),
                            was_left ? " was never written" : concat(digits, " is ", +is[worst]),
                            ", but should be ", +should_be[worst]);
  if (std::is_floating_point_v<T> && std::isfinite(worst_error)) {
    text += concat(std::setprecision(2), " within ",
                   tolerance.absolute + tolerance.relative * std::abs(double(should_be[worst])));
  }
  return wrong == 1 ? text : concat(text, " (the worst of ", wrong, " wrong elements)");
}

template <class... Types>
Argument described_as_one_of(const std::any &given) {
  std::optional<Argument> found;
  const auto try_type = [&]<class T>(T) {
    const ScalarType type = ScalarType::of<T>();
    if (given.type() == typeid(std::vector<T>)) found = Argument{{Parameter::input, type}};
    if (auto *it = std::any_cast<T>(&given))
      found = Argument{{Parameter::number, type}, 1.0L * *it};
    if (auto *it = std::any_cast<OutputArray<T>>(&given))
      found =
          Argument{{Parameter::output, type}, 0, it->name, it->shape, 0, it->bytes(), compare<T>};
  };
  (try_type(Types{}), ...);
  return found ? *found : throw BadInput("cases.cpp: give only vectors, OutputArrays and numbers");
}

Fault find_fault(Tolerance tolerance, const Arguments &arguments, Bytes actual) {
  for (const Argument &it : described(arguments)) {
    if (it.role != Parameter::output) continue;
    const Bytes before = actual.first(it.start), after = actual.subspan(it.start + it.bytes);
    if (!is_poison(before.last(std::min(guard_bytes, before.size()))))
      return it.name + " was written out of bounds, before its start";
    if (!is_poison(after.first(std::min(guard_bytes, after.size()))))
      return it.name + " was written out of bounds, past its end";
    if (Fault fault = it.compare(it, actual.subspan(it.start, it.bytes),
                                 arguments.gold.subspan(it.start, it.bytes), tolerance))
      return fault;
  }
  return std::nullopt;
}

// An element of the gold may rightly look like poison. Then a second call, on zeros, decides.
Fault find_unwritten(const Arguments &arguments, const Variant &reference) {
  std::vector<std::byte> again;
  for (const Argument &it : described(arguments)) {
    for (size_t i = 0, width = it.type.bytes; i * width < it.bytes; ++i) {
      if (!is_poison(arguments.gold.subspan(it.start + i * width, width))) continue;
      if (again.empty()) {
        again.resize(arguments.gold.size());
        reference.run(arguments.call_on_host(again));
      }
      if (!is_poison({&again[it.start + i * width], width}))
        return place_of(it, i) + " was never written";
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Argument> described(const Arguments &arguments) {
  std::vector<Argument> all;
  size_t outputs = 0;
  for (const std::any &each : *arguments.kept) {
    if (each.type() == typeid(std::vector<std::byte>)) continue;  // The reference's answer.
    all.push_back(
        described_as_one_of<float, double, bool, char, int8_t, uint8_t, short, unsigned short, int,
                            unsigned, long, unsigned long, long long, unsigned long long>(each));
    if (all.back().role == Parameter::output)
      all.back().start = arguments.output_offsets[outputs++];
  }
  return all;
}

// The reference must write every element, and pass its own test.
Arguments with_gold(Arguments arguments, std::vector<std::byte> gold, const Functions &functions) {
  arguments.with_answer(std::move(gold));
  Fault fault = find_unwritten(arguments, functions.reference);
  if (!fault) fault = find_fault({}, arguments, arguments.gold);
  if (!fault) return arguments;
  throw BadInput("ref_", functions.suffix,
                 ".cpp: with these cases, the reference is at fault: ", *fault);
}

Rules rules_of(const Exercise &exercise) {
  const Tolerance tolerance = exercise.tolerance.value_or(Tolerance{});
  const auto all_bytes = [](const Operands &of) {
    const Sizes inputs = of.call().input_bytes;
    return std::reduce(inputs.begin(), inputs.end(), of.output_bytes);
  };
  return {.find_fault = std::bind_front(find_fault, tolerance), .work = all_bytes};
}

}  // namespace cudalabs::own
