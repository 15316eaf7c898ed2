// The cases, and how a result is judged. Each named case is a way that byte counts go wrong.
#include <numeric>

#include "charcount/harness/lab.h"
#include "common/harness/machine.h"

namespace cudalabs::charcount {
namespace {

constexpr size_t gibibyte = size_t{1} << 30;

Inputs fixed(const std::string &text) {
  return [text](Random &) { return arguments_of(text); };
}

Inputs english(size_t size, size_t misalignment = 0) {
  return [=](Random &random) {
    return arguments_of(english_text(size, random)).misaligned_by({misalignment});
  };
}

Inputs uniform(size_t size, size_t misalignment = 0, const std::string &alphabet = "") {
  return [=](Random &random) {
    return arguments_of(random_text(size, random, alphabet)).misaligned_by({misalignment});
  };
}

Inputs repeated(size_t size) {
  return [=](Random &) { return arguments_of(std::string(size, 'e')); };
}

// One count passes 2^32, and all the other bytes lie where a short index cannot reach.
Arguments past_32_bits(Random &random) {
  const std::string end = random_text(1 << 20, random);
  std::string text(4 * gibibyte + end.size(), 'e');
  std::ranges::copy_backward(end, text.end());
  return arguments_of(std::move(text));
}

std::string each_byte_once() {
  std::string text(byte_values, '\0');
  std::iota(text.begin(), text.end(), 0);
  return text;
}

Inputs random_case(Random &random) {
  const size_t size = random.size(23), misalignment = random.below(16);
  return uniform(size, misalignment, random_text(random.size(8), random));
}

Exercise this_exercise() {
  using enum Size;
  const std::vector<Exercise::NamedCase> cases = {
      {"empty", fixed("")},
      {"signed-bytes", fixed("\xc3\xa9\xff\x41")},
      {"each-byte-once", fixed(each_byte_once())},
      {"no-final-newline", fixed("the last byte counts")},
      {"short-misaligned", uniform(7, 3)},
      {"misaligned", uniform(100'003, 5)},
      {"past-16-bits", repeated(2 * 65536 + 1)},
      {"many-tiles", english(10'000'019, 9)},
      {"past-24-bits", repeated((1 << 24) + 3), grid},
      {"text", english(gibibyte), timed},
      {"uniform", uniform(gibibyte), timed},
      {"constant", repeated(gibibyte), timed},
      {"past-32-bits", past_32_bits, huge},
  };
  return {.cases = cases,
          .random_case = random_case,
          .counted = english(4 << 20),
          .timed = uniform(gibibyte / 8)};
}

}  // namespace

Rules rules() {
  const auto find_fault = [](const Arguments &of, Bytes counts) {
    return first_difference("the count of byte", view_as<uint64_t>(counts),
                            view_as<uint64_t>(of.gold));
  };
  const auto other_data = [](const Sizes &of, Random &random) {
    return arguments_of(random_text(of[0], random));
  };
  return {on_cpu("ref", ref_charcount), find_fault, other_data};
}

Lab handout_lab() {
  const Lab lab{.name = "charcount",
                .summary = "Counts the bytes, or the characters, of a text.",
                .options = {input_option, size_option},
                .variants = {on_gpu(), floor_that_reads(1)},
                .past_random_sizes = "many-tiles",
                .largest_simulated_case = 1 << 20};
  return lab_of(this_exercise(), rules(), lab);
}

}  // namespace cudalabs::charcount
