#include "search/tool/run.h"

#include <unistd.h>

#include <iostream>

#include "common/io/text_input.h"
#include "common/io/tool.h"
#include "search/tool/keyword_list.h"
#include "search/tool/reporter.h"

namespace cudalabs::search {
namespace {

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

// Takes KEYWORD off the front of `paths`, unless options give the keywords.
Target target_from(const Variants &variants, const Options &options,
                   std::vector<std::string> &paths) {
  if (has_keyword_list(options)) {
    if (paths.empty()) throw BadInput("run needs a FILE, or - for standard input");
    const bool ignore_case = options.has("ignore-case");
    std::vector<std::string> keywords = keyword_list(options);
    const bool may_colour = !options.has("count") && isatty(STDOUT_FILENO) != 0;
    const auto has_break = [](const std::string &word) { return word.find('\n') != word.npos; };
    if (options.has("lines") && !may_colour && std::ranges::none_of(keywords, has_break))
      keywords = shortest_prefixes(std::move(keywords), ignore_case);
    const auto query = std::make_shared<const ManyQuery>(std::move(keywords), ignore_case);
    return target_of(query, variant_for_files(variants, options));
  }
  const bool is_typed = !options.has("keyword-file");
  if (paths.size() < (is_typed ? 2U : 1U))
    throw BadInput("run needs a KEYWORD and a FILE, or - for standard input");
  const Query query = query_from(options, paths[0]);
  if (is_typed) paths.erase(paths.begin());
  return target_of(query, variant_for_files(variants, options));
}

bool is_ascii(const std::string &keyword) { return std::ranges::max(as_text(keyword)) < 0x80; }

Exit run_on_files(const Variants &variants, const Options &options) {
  std::vector<std::string> paths = options.arguments;
  const SearchRules rules = rules_from(options);
  const Target target = target_from(variants, options, paths);
  if (rules.by_lines && target.has_line_break())
    throw BadInput("with --lines, the keyword cannot have a line break");
  if (options.has("ignore-case") && !std::ranges::all_of(target.keywords, is_ascii))
    print_warning("--ignore-case folds only ASCII letters; the others must match exactly");
  std::vector<std::string> inputs = options.all("word-list");
  inputs.insert(inputs.end(), paths.begin(), paths.end());
  std::ranges::copy(options.all("keyword-file"), std::back_inserter(inputs));
  Output output(options.text("output"), inputs);
  const bool json = options.has("json");
  Reporter reporter(target, rules, output, json);

  if (json) output << json_report("search", target.backend).opening() << R"(, "files": [)";
  uint64_t total = 0;
  size_t searched = 0;
  for (const std::string &path : paths) {
    std::optional<InputFile> file = open_or_complain(path, options);
    if (!file) continue;
    ++searched;
    total += reporter.report(*file, path, paths.size() > 1);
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
      {"word", "WORD", run, "one of many keywords, in place of KEYWORD; may be repeated", 'e'},
      {"word-list", "LIST", run, "a file of such keywords, one a line; may be repeated", 'f'},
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
