// How a lab is defined, whether it is one of ours or a course's own. Each case gives the arguments
// of a call, and the lab's rules make a Problem of them.
#pragma once

#include <any>
#include <bit>
#include <list>
#include <memory>
#include <numeric>

#include "common/harness/lab.h"

namespace cudalabs {

// An array that the function must fill. Its name and its shape are for the report of a failure.
template <class T>
struct OutputArray {
  std::string name;
  std::vector<size_t> shape;
  size_t bytes() const {
    return std::reduce(shape.begin(), shape.end(), sizeof(T), std::multiplies());
  }
};

// The inputs, output arrays and numbers of one call, in the order of the parameters. An input is
// anything with data() and size(), such as a vector.
class Arguments : public Operands {
 public:
  template <class... Each>
    requires(sizeof...(Each) > 1)
  Arguments(Each... each) : Operands{} {
    (add(keep(std::move(each))), ...);
  }
  // The function gets each input so many bytes past a 256-byte boundary.
  Arguments &misaligned_by(Sizes bytes) { return misalignments = bytes, *this; }
  // Gives the right output, so that the reference is not called.
  Arguments &with_answer(auto array) { return gold = bytes_in(keep(std::move(array))), *this; }

  std::shared_ptr<std::list<std::any>> kept{new std::list<std::any>};  // Copies share the arrays.
  Sizes misalignments{};
  Bytes gold;

 private:
  template <class T>
  const T &keep(T value) {
    return kept->emplace_back().emplace<T>(std::move(value));
  }
  static Bytes bytes_in(const auto &it) { return std::as_bytes(std::span(it.data(), it.size())); }

  void add(const auto &input) { inputs.push_back(bytes_in(input)); }
  void add(const std::integral auto &number) { sizes[numbers_++ % most_arguments] = number; }
  void add(const std::floating_point auto &real) { add(std::bit_cast<size_t, double>(real)); }
  template <class T>
  void add(const OutputArray<T> &array) {  // All lie in one buffer, each between guards.
    if (outputs_ > 0) output_bytes = (output_bytes + 2 * guard_bytes + 255) / 256 * 256;
    output_offsets[outputs_++ % most_arguments] = output_bytes;
    output_bytes += array.bytes();
  }

  size_t numbers_ = 0, outputs_ = 0;  // Too many wrap, until a later check refuses the case.
};
using Inputs = std::function<Arguments(Random &)>;  // Every seed gives the same sizes and numbers.

struct Rules {
  Variant reference = {};  // If there is none, and no answer is given, `gold` stays empty.
  std::function<Fault(const Arguments &, Bytes output)> find_fault;
  // For a second call in the same buffers. By default, it is the case's data from another seed.
  std::function<Arguments(const Sizes &, Random &)> other_data = {};
  std::function<size_t(const Operands &)> work = [](auto &of) { return of.inputs[0].size(); };
};

inline Problem problem_of(const Rules &rules, Arguments arguments) {
  if (rules.reference.run && arguments.gold.empty()) {
    std::vector gold(arguments.output_bytes, std::byte{poison});
    rules.reference.run(arguments.call_on_host(gold));
    arguments.with_answer(std::move(gold));
  }
  const auto with_other_data = [=](Random &random) {
    return problem_of(rules, rules.other_data(arguments.sizes, random));
  };
  return {arguments, rules.work(arguments), std::bind_front(rules.find_fault, arguments),
          with_other_data, arguments.misalignments};
}

inline Maker maker_of(Rules rules, const Inputs &inputs) {
  if (!rules.other_data) rules.other_data = [=](auto &, Random &random) { return inputs(random); };
  return [=](Random &random) { return problem_of(rules, inputs(random)); };
}

// A float passes if it is within absolute + relative * |expected| of the reference's.
struct Tolerance {
  double relative, absolute;
};

struct Exercise {
  struct NamedCase {
    std::string name;
    Inputs inputs;
    Size size = Size::quick;
  };

  std::optional<Tolerance> tolerance;           // Only outputs of floats need it.
  std::vector<NamedCase> cases;                 // The smallest first.
  std::function<Inputs(Random &)> random_case;  // Chooses the sizes and numbers of one.
  Inputs counted;                               // The simulator runs it in a second or so.
  Inputs timed;                                 // It keeps a GPU busy for 100 microseconds or more.
};

// Adds the exercise's cases to `lab`.
inline Lab lab_of(Exercise exercise, const Rules &rules, Lab lab) {
  exercise.cases.push_back({counted_case, exercise.counted, Size::timed});
  exercise.cases.push_back({graded_case, exercise.timed, Size::timed});
  for (const auto &[name, inputs, size] : exercise.cases)
    lab.cases.push_back({name, size, maker_of(rules, inputs)});
  lab.random_problem = [rules, choose = exercise.random_case](Random &random) {
    return maker_of(rules, choose(random))(random);
  };
  return lab;
}

}  // namespace cudalabs
