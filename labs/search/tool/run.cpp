#include "search/tool/run.h"

#include <iostream>
#include <utility>

#include "common/io/output.h"
#include "common/io/text_input.h"
#include "common/io/tool.h"
#include "search/tool/file_search.h"
#include "search/tool/query.h"

namespace cudalabs::search {
namespace {

class Reporter {
 public:
  Reporter(FileSearch &search, const SearchRules &rules, Output &output, size_t keyword_size)
      : search_(search), rules_(rules), output_(output), keyword_size_(keyword_size) {}

  // Each searches one file, prints its matches and returns their number.
  uint64_t as_text(InputFile &file, const std::string &prefix) {
    const bool in_colour = output_.is_terminal() && std::getenv("NO_COLOR") == nullptr;
    const auto start = [&](uint64_t line) -> Output & {
      output_ << prefix;
      return rules_.line_numbers ? output_ << line << ':' : output_;
    };
    const auto on_match = [&](uint64_t offset, uint64_t line) { start(line) << offset << '\n'; };
    const auto on_line = [&](const MatchingLine &line) {
      start(line.number) << (in_colour ? with_colour(line, keyword_size_) : line.text) << '\n';
    };
    const uint64_t count =
        rules_.by_lines ? search_.search_lines(file, on_line) : search_.search(file, on_match);
    if (rules_.count_only) output_ << prefix << count << '\n';
    return count;
  }

  uint64_t as_json(InputFile &file, const std::string &path) {
    output_ << std::exchange(file_separator_, ", ") << JsonObject().add("file", path).opening();
    const char *list = rules_.by_lines ? "lines" : rules_.line_numbers ? "matches" : "offsets";
    if (!rules_.count_only) output_ << ", \"" << list << "\": [";
    const char *separator = "";
    const auto on_line = [&](const MatchingLine &line) {
      output_ << std::exchange(separator, ", ")
              << JsonObject().add("line", line.number).add("text", line.text).text();
    };
    const auto on_match = [&](uint64_t offset, uint64_t line) {
      output_ << std::exchange(separator, ", ");
      if (rules_.line_numbers) {
        output_ << JsonObject().add("line", line).add("offset", offset).text();
      } else {
        output_ << offset;
      }
    };
    const uint64_t count =
        rules_.by_lines ? search_.search_lines(file, on_line) : search_.search(file, on_match);
    output_ << (rules_.count_only ? "" : "]") << R"(, "count": )" << count << '}';
    return count;
  }

 private:
  FileSearch &search_;
  const SearchRules &rules_;
  Output &output_;
  size_t keyword_size_;
  const char *file_separator_ = "";
};

SearchRules rules_from(const Options &options) {
  SearchRules rules{.count_only = options.has("count"),
                    .no_overlap = options.has("no-overlap"),
                    .line_numbers = options.has("line-number"),
                    .verify = options.has("verify"),
                    .by_lines = options.has("lines")};
  if (const auto limit = options.integer("max-count", 0, INT64_MAX)) rules.max_count = *limit;
  return rules;
}

// As in grep, a file that cannot be opened does not keep the others from being searched.
std::optional<InputFile> open_or_complain(const std::string &path, const Options &options) {
  try {
    InputFile file = open_text(path, options);
    if (has_utf16_mark(file)) {
      print_warning(file.name() + ": is UTF-16, where a letter takes two bytes, so a match is" +
                    " unlikely; give --encoding UTF-16");
    }
    return file;
  } catch (const BadInput &error) {
    std::cerr << "search: " << error.what() << '\n';
    return std::nullopt;
  }
}

Exit run_on_files(const Variants &variants, const Options &options) {
  std::vector<std::string> paths = options.arguments;
  const auto keyword_file = options.text("keyword-file");
  if (paths.size() < (keyword_file ? 1U : 2U)) {
    throw BadInput("run needs a KEYWORD and a FILE, or - for standard input");
  }
  const Query query = query_from(options, paths[0]);
  if (!keyword_file) paths.erase(paths.begin());
  const SearchRules rules = rules_from(options);
  const Text keyword = query.keyword.text();
  if (rules.by_lines && std::ranges::count(keyword, '\n') > 0)
    throw BadInput("with --lines, the keyword cannot have a line break");
  if (query.ignore_case && std::ranges::max(keyword) >= 0x80)
    print_warning("--ignore-case folds only ASCII letters; the others must match exactly");
  const Variant &variant = variant_for_files(variants, options);
  std::vector<std::string> inputs = paths;
  if (keyword_file) inputs.push_back(*keyword_file);
  Output output(options.text("output"), inputs);
  FileSearch search(variant, query, rules, [&] { output.flush(); });
  Reporter reporter(search, rules, output, query.keyword.size());

  const bool json = options.has("json");
  if (json) output << json_report("search", variant.backend).opening() << R"(, "files": [)";
  uint64_t total = 0;
  size_t searched = 0;
  for (const std::string &path : paths) {
    std::optional<InputFile> file = open_or_complain(path, options);
    if (!file) continue;
    ++searched;
    total += json ? reporter.as_json(*file, path)
                  : reporter.as_text(*file, paths.size() > 1 ? printable(path) + ':' : "");
  }
  if (searched == 0) return Exit::bad_input;
  if (json) output << R"(], "total": )" << total << "}\n";
  output.flush();
  std::cerr << "Total matches = " << total << '\n';
  if (searched < paths.size()) return Exit::bad_input;  // A partial result replaces no file.
  output.finish();
  return total > 0 ? Exit::ok : Exit::failed;
}

}  // namespace

Tool tool() {
  const std::vector<Command> run = {Command::run};
  const std::vector<Option> options = {
      {"count", "", run, "print only the number of matches", 'c'},
      {"lines", "", run, "print each matching line once; -c, -n and -m then go by lines"},
      {"no-overlap", "", run, "skip a match that starts inside the one before it"},
      {"line-number", "", run, "print line:offset", 'n'},
      {"max-count", "N", run, "stop reading a file after N matches", 'm'},
  };
  return {run_on_files, "KEYWORD FILE...", "whale book.txt --lines -in",
          tool_options(options, text_options())};
}

}  // namespace cudalabs::search
