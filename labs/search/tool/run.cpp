#include "search/tool/run.h"

#include <iostream>
#include <utility>

#include "common/io/output.h"
#include "common/io/tool.h"
#include "search/tool/file_search.h"
#include "search/tool/query.h"

namespace cudalabs::search {
namespace {

class Reporter {
 public:
  Reporter(FileSearch &search, const SearchRules &rules, Output &output)
      : search_(search), rules_(rules), output_(output) {}

  // Each searches one file, prints its matches and returns their number.
  uint64_t as_lines(InputFile &file, const std::string &prefix) {
    const uint64_t count = search_.search(file, [&](uint64_t offset, uint64_t line) {
      output_ << prefix;
      if (rules_.line_numbers) output_ << line << ':';
      output_ << offset << '\n';
    });
    if (rules_.count_only) output_ << prefix << count << '\n';
    return count;
  }

  uint64_t as_json(InputFile &file, const std::string &path) {
    output_ << std::exchange(file_separator_, ", ") << JsonObject().add("file", path).opening();
    if (!rules_.count_only)
      output_ << (rules_.line_numbers ? R"(, "matches": [)" : R"(, "offsets": [)");
    const char *separator = "";
    const uint64_t count = search_.search(file, [&](uint64_t offset, uint64_t line) {
      output_ << std::exchange(separator, ", ");
      if (rules_.line_numbers) {
        output_ << JsonObject().add("line", line).add("offset", offset).text();
      } else {
        output_ << offset;
      }
    });
    output_ << (rules_.count_only ? "" : "]") << R"(, "count": )" << count << '}';
    return count;
  }

 private:
  FileSearch &search_;
  const SearchRules &rules_;
  Output &output_;
  const char *file_separator_ = "";
};

SearchRules rules_from(const Options &options) {
  SearchRules rules{.count_only = options.has("count"),
                    .no_overlap = options.has("no-overlap"),
                    .line_numbers = options.has("line-number"),
                    .verify = options.has("verify")};
  if (const auto limit = options.integer("max-count", 0, INT64_MAX)) rules.max_count = *limit;
  return rules;
}

// As in grep, a file that cannot be opened does not keep the others from being searched.
std::optional<InputFile> open_or_complain(const std::string &path) {
  try {
    InputFile file(path);
    if (utf16_byte_order(file.peek(2))) {
      print_warning(file.name() + ": is UTF-16, where a letter takes two bytes, so a match is" +
                    " unlikely; convert it with iconv -f UTF-16 -t UTF-8");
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
  const Variant &variant = variant_for_files(variants, options);
  std::vector<std::string> inputs = paths;
  if (keyword_file) inputs.push_back(*keyword_file);
  Output output(options.text("output"), inputs);
  FileSearch search(variant, query, rules);
  Reporter reporter(search, rules, output);

  const bool json = options.has("json");
  if (json) output << json_report("search", variant.backend).opening() << R"(, "files": [)";
  uint64_t total = 0;
  size_t searched = 0;
  for (const std::string &path : paths) {
    std::optional<InputFile> file = open_or_complain(path);
    if (!file) continue;
    ++searched;
    total += json ? reporter.as_json(*file, path)
                  : reporter.as_lines(*file, paths.size() > 1 ? printable(path) + ':' : "");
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
      {"count", "", run, "print only the number of matches"},
      {"no-overlap", "", run, "skip a match that starts inside the one before it"},
      {"line-number", "", run, "print line:offset"},
      {"max-count", "N", run, "stop reading a file after N matches"},
  };
  return {run_on_files, "KEYWORD FILE...", "whale book.txt --ignore-case --line-number",
          tool_options(options)};
}

}  // namespace cudalabs::search
