// The command line, which has the same form in every lab.
#pragma once

#include <getopt.h>

#include <charconv>
#include <map>
#include <vector>

#include "common/errors.h"

namespace cudalabs {

enum class Command { classic, check, bench, run };
constexpr const char *command_names[] = {"the classic run", "check", "bench", "run"};

struct Option {
  std::string name, value_name;  // A flag has no value.
  std::vector<Command> commands;
  std::string help;
  char letter = 0;  // Of its short form.
};

// Throws BadInput, naming `what`, unless `text` is an integer from `low` to `high`.
inline int64_t integer_argument(const auto &what, std::string_view text, int64_t low,
                                int64_t high) {
  const bool has_plus = text.starts_with('+') && !text.starts_with("+-");
  int64_t value = 0;
  const auto [stop, error] = std::from_chars(text.begin() + has_plus, text.end(), value);
  if (error == std::errc::invalid_argument || stop != text.end())
    throw BadInput(what, " must be an integer, not '", text, "'");
  if (error == std::errc() && value >= low && value <= high) return value;
  throw BadInput(what, " must be from ", low, " to ", high, ", not ", text);
}

struct Options {
  // Throws BadInput for an option that is unknown, or that the command does not take.
  Options(const std::vector<Option> &known, int argc, char **argv) : words(argv, argv + argc) {
    split_words(known, argc, argv);
    int index = arguments.empty() ? 0 : 3;
    while (index > 0 && arguments[0] != command_names[index]) --index;
    if (index > 0) arguments.erase(arguments.begin());
    command = Command{index};
    if (has("help") || has("version")) return;
    if (command != Command::run && !arguments.empty()) {
      seed = integer_argument("the seed", arguments[0], INT64_MIN, INT64_MAX);
      if (arguments.size() > 1) throw BadInput("unexpected argument '", arguments[1], "'");
    }
    for (const auto &[name, value_name, commands, help, letter] : known) {
      if (has(name) && std::ranges::count(commands, command) == 0)
        throw BadInput("--", name, " does not apply to ", command_names[index], "; see --help");
    }
  }

  bool has(const std::string &name) const { return values.contains(name); }
  std::vector<std::string> all(const std::string &name) const {
    return has(name) ? values.at(name) : std::vector<std::string>();
  }
  // Of an option that is given more than once, these two take the last.
  std::optional<std::string> text(const std::string &name) const {
    return has(name) ? std::optional(all(name).back()) : std::nullopt;
  }
  std::optional<int64_t> integer(const std::string &name, int64_t low, int64_t high) const {
    if (!has(name)) return std::nullopt;
    return integer_argument("--" + name, *text(name), low, high);
  }

  std::vector<std::string> words;      // As they were typed, with the program first.
  std::vector<std::string> arguments;  // What follows the command, and is no option.
  std::map<std::string, std::vector<std::string>> values;
  Command command;
  int64_t seed = 0;

 private:
  void split_words(const std::vector<Option> &known, int argc, char **argv) {
    std::vector<option> table(known.size() + 1);
    // '-' keeps the words in order, and ':' leaves the messages to us. Each digit is a short option
    // with an optional tail, so that a negative number comes through whole.
    std::string letters = "-:0::1::2::3::4::5::6::7::8::9::";
    for (size_t i = 0; i < known.size(); ++i) {
      table[i] = {.name = known[i].name.c_str(), .has_arg = !known[i].value_name.empty()};
      if (known[i].letter != 0) letters += concat(known[i].letter, table[i].has_arg ? ":" : "");
    }
    for (int at = 1, index = 0;; at = optind) {
      const int kind = getopt_long(argc, argv, letters.c_str(), table.data(), &index);
      if (kind == -1) break;
      if (kind != 0) index = std::ranges::find(known, kind, &Option::letter) - known.begin();
      const bool is_known = index < std::ssize(known);
      const std::string word = words[at], name = is_known ? known[index].name : "";
      if (kind == ':') throw BadInput(word, " needs a value");
      if (kind == 1 || (std::isdigit(kind) != 0 && std::isdigit(word[1]) != 0)) {
        arguments.push_back(word);
      } else if (is_known && (kind != 0 || word.starts_with("--" + name))) {
        values[name].emplace_back(optarg != nullptr ? optarg : "");
      } else {  // An abbreviation too, which a new option could make ambiguous.
        throw BadInput("unknown option '", word, "'; see --help");
      }
    }
    arguments.insert(arguments.end(), argv + optind, argv + argc);  // What follows "--".
  }
};

}  // namespace cudalabs
