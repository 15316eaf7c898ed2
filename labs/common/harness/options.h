// The command line, which has the same form in every lab.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cudalabs {

enum class Command { classic, check, bench, run };

struct Option {
  std::string name;
  std::string value_name;  // Empty for a flag.
  std::vector<Command> commands;
  std::string help;
};

std::vector<Option> common_options();

// Throws BadInput, naming `what`, unless `text` is an integer from `low` to `high`.
int64_t integer_argument(std::string_view what, std::string_view text, int64_t low, int64_t high);

// The same for each side of a size such as 256x4096.
std::vector<size_t> sides_argument(std::string_view what, std::string_view text, int64_t low,
                                   int64_t high);

class Options {
 public:
  // Throws BadInput for an option that is unknown, or that the command does not take.
  Options(std::span<const Option> known, int argc, char **argv);

  const std::string &program() const { return words_[0]; }
  std::string command_line() const;
  Command command() const { return command_; }
  int64_t seed() const { return seed_; }
  const std::vector<std::string> &arguments() const { return arguments_; }

  bool has(const std::string &name) const { return values_.contains(name); }
  std::vector<std::string> all(const std::string &name) const;
  // Of an option that is given more than once, these take the last.
  std::optional<std::string> text(const std::string &name) const;
  std::optional<int64_t> integer(const std::string &name, int64_t low, int64_t high) const;

 private:
  void split_words(std::span<const Option> known, int argc, char **argv);
  void take_command_and_seed();

  std::vector<std::string> words_;
  Command command_ = Command::classic;
  int64_t seed_ = 0;
  std::vector<std::string> arguments_;
  std::map<std::string, std::vector<std::string>> values_;
};

}  // namespace cudalabs
