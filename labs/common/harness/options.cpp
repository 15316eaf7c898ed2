#include "common/harness/options.h"

#include <getopt.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "common/errors.h"
#include "common/io/text.h"

namespace cudalabs {
namespace {

constexpr std::array command_names = {"the classic run", "check", "bench", "run"};

// A leading '-' keeps the words in order, and ':' leaves the messages to us. Each digit is declared
// as a short option with an optional tail, so that a negative number comes through whole.
constexpr const char *short_options = "-:h0::1::2::3::4::5::6::7::8::9::";
constexpr int plain_word = 1;

}  // namespace

std::vector<Option> common_options() {
  using enum Command;
  const std::vector<Command> every = {classic, check, bench, run};
  return {
      {"backend", "auto|cuda|cpu", every, "where to compute (default: CUDALABS_BACKEND, or auto)"},
      {"variant", "NAME", every, "use this variant; check and bench take several"},
      {"case", "NAME", {classic, check, bench}, "use this case; may be repeated"},
      {"iterations", "N", {classic, bench}, "timed calls; in bench, timed batches"},
      {"threads", "N", every, "threads of the CPU path (default: every core)"},
      {"json", "", every, "print one JSON object and nothing else"},
      {"help", "", every, "print this help"},
      {"version", "", every, "print the version"},
      {"sanitizer", "", {check}, "quick cases in unguarded buffers, for compute-sanitizer"},
      {"output", "FILE", {run}, "write the result to FILE"},
      {"verify", "", {run}, "compare the result with the reference"},
  };
}

int64_t integer_argument(std::string_view what, std::string_view text, int64_t low, int64_t high) {
  const bool has_plus = text.starts_with('+') && !text.starts_with("+-");
  const char *end = text.data() + text.size();
  int64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data() + (has_plus ? 1 : 0), end, value);
  if (error == std::errc::invalid_argument || stop != end) {
    throw BadInput(what, " must be an integer, not ", in_quotes(text));
  }
  if (error != std::errc() || value < low || value > high) {
    throw BadInput(what, " must be from ", low, " to ", high, ", not ", text);
  }
  return value;
}

std::vector<size_t> sides_argument(std::string_view what, std::string_view text, int64_t low,
                                   int64_t high) {
  std::vector<size_t> sides;
  for (const std::string &side : split(text, 'x'))
    sides.push_back(integer_argument(what, side, low, high));
  return sides;
}

Options::Options(std::span<const Option> known, int argc, char **argv) : words_(argv, argv + argc) {
  split_words(known, argc, argv);
  if (has("help") || has("version")) return;
  take_command_and_seed();
  for (const Option &option : known) {
    if (has(option.name) && std::ranges::count(option.commands, command_) == 0) {
      throw BadInput("--", option.name, " does not apply to ",
                     command_names[static_cast<size_t>(command_)], "; see --help");
    }
  }
}

void Options::split_words(std::span<const Option> known, int argc, char **argv) {
  std::vector<option> table;
  for (const Option &entry : known) {
    const int argument = entry.value_name.empty() ? no_argument : required_argument;
    table.push_back({entry.name.c_str(), argument, nullptr, 0});
  }
  table.push_back({});

  optind = 0;
  while (true) {
    const int position = std::max(optind, 1);
    int index = 0;
    const int kind = getopt_long(argc, argv, short_options, table.data(), &index);
    if (kind == -1) break;
    const std::string word = argv[position];
    if (kind == plain_word || std::isdigit(kind) != 0) {
      arguments_.push_back(word);
    } else if (word == "-h") {
      values_["help"].emplace_back();
    } else if (kind == ':') {
      throw BadInput(word, " needs a value");
    } else if (kind == 0 && word.starts_with("--" + known[index].name)) {
      // Only whole names pass: a new option could make an abbreviation ambiguous.
      values_[known[index].name].emplace_back(optarg != nullptr ? optarg : "");
    } else {
      throw BadInput("unknown option ", in_quotes(word), "; see --help");
    }
  }
  arguments_.insert(arguments_.end(), argv + optind, argv + argc);  // What follows "--".
}

void Options::take_command_and_seed() {
  for (const Command command : {Command::check, Command::bench, Command::run}) {
    if (!arguments_.empty() && arguments_[0] == command_names[static_cast<size_t>(command)]) {
      command_ = command;
      arguments_.erase(arguments_.begin());
      break;
    }
  }
  if (command_ == Command::run || arguments_.empty()) return;
  seed_ = integer_argument("the seed", arguments_[0], INT64_MIN, INT64_MAX);
  if (arguments_.size() > 1) throw BadInput("unexpected argument ", in_quotes(arguments_[1]));
}

std::string Options::command_line() const { return join(words_, " "); }

std::vector<std::string> Options::all(const std::string &name) const {
  return has(name) ? values_.at(name) : std::vector<std::string>();
}

std::optional<std::string> Options::text(const std::string &name) const {
  if (!has(name)) return std::nullopt;
  return values_.at(name).back();
}

std::optional<int64_t> Options::integer(const std::string &name, int64_t low, int64_t high) const {
  if (!has(name)) return std::nullopt;
  return integer_argument("--" + name, values_.at(name).back(), low, high);
}

}  // namespace cudalabs
