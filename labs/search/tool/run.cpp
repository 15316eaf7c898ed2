#include "search/tool/run.h"

#include <iostream>
#include <set>

#include "common/io/stream/line_buffer.h"
#include "common/io/stream/text_input.h"
#include "common/io/tool.h"
#include "search/tool/reporter.h"

namespace cudalabs::search {
namespace {

// Stops reading at 64 MiB, so that a wrong file is not read to its end. No valid list is that long,
// even in UTF-16.
InputFile with_size_limit(InputFile file) {
  constexpr size_t most = 4 * KeywordSet::max_total_bytes;
  return {std::move(file), [total = size_t{0}](InputFile &from, char *buffer, size_t size) mutable {
            const size_t got = from.read_some(buffer, size);
            total += got;
            if (total > most) throw BadInput(from.name(), ": the list is longer than 16 MiB");
            return got;
          }};
}

// A line of a list is taken exactly as it is. Returns a warning if that is probably not what the
// user meant, and otherwise null.
const char *doubt_about(std::string_view line) {
  if (!is_utf8(line)) return " is not UTF-8, and matches only the same bytes";
  if (trim(line) != line) return " starts or ends with white space, which must match too";
  for (const char *invisible : {"\u200b", "\u2060", "\ufeff"}) {
    if (line.find(invisible) != line.npos)
      return " has a zero-width character, which must match too";
  }
  if (line.ends_with(',') || (line.size() > 1 && line.starts_with('"') && line.ends_with('"')))
    return " looks like a row of a CSV file, but its quotes and commas must match too";
  return nullptr;
}

bool has_standard_input(const std::vector<std::string> &paths) {
  return std::ranges::count(paths, "-") + std::ranges::count(paths, "/dev/stdin") > 0;
}

void add_lines(const std::string &path, std::vector<std::string> &keywords) {
  LineBuffer buffer(with_size_limit(unpacked(InputFile(path))),
                    "save the list as UTF-8; a keyword with a zero byte needs --keyword-file");
  const size_t before = keywords.size();
  std::set<std::string_view> doubts;  // Each kind of warning is printed once.
  for (size_t number = 1; !buffer.lines().empty() || buffer.extend(); ++number) {
    std::string_view line = buffer.lines().substr(0, buffer.lines().find('\n'));
    buffer.consume(line.size() + 1);
    while (line.ends_with('\r')) line.remove_suffix(1);
    while (line.starts_with('\r')) line.remove_prefix(1);
    if (line.starts_with("\ufeff")) line.remove_prefix(3);  // Where two files were joined.
    if (trim(line).empty()) continue;
    const auto location = [&] { return concat(buffer.name(), ": line ", number, ": "); };
    if (line.size() > Keyword::max_size)
      throw BadInput(location(), "the keyword is longer than 1 MiB");
    if (keywords.size() >= KeywordSet::max_keywords)
      throw BadInput(location(), "there are more than 100,000 keywords");
    if (const char *doubt = doubt_about(line); doubt != nullptr && doubts.insert(doubt).second)
      print_warning(location() + in_quotes(line) + doubt);
    keywords.emplace_back(line);
  }
  if (keywords.size() == before) print_warning(buffer.name() + ": has no keywords");
}

bool has_keyword_list(const Options &options) {
  return options.has("word") || options.has("word-list");
}

// The keywords of -e, then those of --keyword-file, then the non-blank lines of each -f.
std::vector<std::string> keyword_list(const Options &options) {
  std::vector<std::string> keywords = options.all("word");
  if (std::ranges::count(keywords, "") > 0) throw BadInput("a keyword of -e is empty");
  const std::vector<std::string> files = options.all("keyword-file"),
                                 lists = options.all("word-list");
  if ((has_standard_input(files) || has_standard_input(lists)) &&
      has_standard_input(options.arguments))
    throw BadInput("standard input cannot be both the list and the text");
  for (const std::string &path : files) keywords.push_back(keyword_in(path));
  for (const std::string &path : lists) add_lines(path, keywords);
  return keywords;
}

// Drops each keyword that starts with another keyword. The rest match the same lines, and at most
// one of them matches at any offset.
std::vector<std::string> shortest_prefixes(std::vector<std::string> keywords, bool ignore_case) {
  const Keyword letters{nullptr, 0, ignore_case};
  for (std::string &keyword : keywords) {
    for (char &byte : keyword) byte = static_cast<char>(letters.fold(byte));
  }
  std::ranges::sort(keywords);
  std::vector<std::string> kept;
  for (std::string &keyword : keywords) {
    if (kept.empty() || !keyword.starts_with(kept.back())) kept.push_back(std::move(keyword));
  }
  return kept;
}

SearchRules rules_from(const Options &options) {
  SearchRules rules{.count_only = options.has("count"),
                    .no_overlap = options.has("no-overlap"),
                    .line_numbers = options.has("line-number"),
                    .verify = options.has("verify"),
                    .by_lines = options.has("lines")};
  if (const auto limit = options.integer("max-count", 0, INT64_MAX)) rules.max_count = *limit;
  return rules;
}

// A keyword that is not text must be meant as raw bytes, so a UTF-16 file is not converted for it.
bool is_text(const std::string &keyword) {
  return is_utf8(keyword) && keyword.find('\0') == keyword.npos;
}

// As in grep, a file that cannot be opened is reported, and the other files are still searched.
std::optional<InputFile> open_or_complain(const std::string &path, const Options &options,
                                          const Target &target, const Output &output) {
  try {
    if (output.writes_to(path)) throw BadInput(printable(path), ": is the output too");
    InputFile file = open_text(path, options);
    if (options.has("bytes") || !has_utf16_mark(file) ||
        !std::ranges::all_of(target.keywords, is_text))
      return file;
    print_note(file.name() +
               ": is UTF-16, so it is converted to UTF-8 first; --bytes searches the raw bytes");
    return without_byte_order_mark(std::move(file));
  } catch (const BadInput &error) {
    std::cerr << "search: " << error.what() << '\n';
    return std::nullopt;
  }
}

// Takes KEYWORD off the front of `paths`, unless options give the keywords.
std::vector<std::string> keywords_from(const Options &options, std::vector<std::string> &paths) {
  if (has_keyword_list(options)) {
    if (paths.empty()) throw BadInput("run needs a FILE, or - for standard input");
    return keyword_list(options);
  }
  const auto file = options.text("keyword-file");
  if (paths.size() < (file ? 1U : 2U))
    throw BadInput("run needs a KEYWORD and a FILE, or - for standard input");
  if (file) return {keyword_in(*file)};
  const std::string typed = paths[0];
  paths.erase(paths.begin());
  return {within_limits(typed)};
}

Target target_from(const std::vector<std::string> &keywords, const Variant &variant,
                   const Options &options, const SearchRules &rules) {
  const bool ignore_case = options.has("ignore-case");
  std::optional<CaseFolder> folder;
  std::vector<std::string> sought = keywords;
  if (ignore_case && !options.has("bytes") && std::ranges::all_of(keywords, is_utf8) &&
      std::ranges::any_of(keywords, CaseFolder::is_needed_for)) {
    folder.emplace();
    for (std::string &keyword : sought) folder->fold(keyword);
  }
  const bool is_list = has_keyword_list(options);
  if (is_list && rules.by_lines && !rules.in_colour)
    sought = shortest_prefixes(std::move(sought), ignore_case);
  Target target = is_list
                      ? target_of(std::make_shared<const ManyQuery>(sought, ignore_case), variant)
                      : target_of(Query{sought[0], ignore_case}, variant);
  if (!rules.by_lines) target.keywords = keywords;  // The output spells them as the user did.
  target.case_folder = std::move(folder);
  return target;
}

Exit run_on_files(const Variants &variants, const Options &options) {
  std::vector<std::string> paths = options.arguments;
  const std::vector<std::string> keywords = keywords_from(options, paths);
  const Format format = choose_format(options);
  std::vector<std::string> inputs = options.all("word-list");
  std::ranges::copy(options.all("keyword-file"), std::back_inserter(inputs));
  // An input that standard output is redirected to is skipped later, by open_or_complain.
  if (options.text("output").value_or("-") != "-")
    std::ranges::copy(paths, std::back_inserter(inputs));
  Output output(options.text("output"), inputs);

  SearchRules rules = rules_from(options);
  rules.in_colour = rules.by_lines && !rules.count_only && format == Format::plain &&
                    output.is_terminal() && std::getenv("NO_COLOR") == nullptr;
  const auto has_break = [](const std::string &word) { return word.find('\n') != word.npos; };
  if (rules.by_lines && std::ranges::any_of(keywords, has_break))
    throw BadInput("with --lines, the keyword cannot have a line break");
  const Target target = target_from(keywords, variant_for_files(variants, options), options, rules);
  Reporter reporter(target, rules, output, format, /*names_files=*/paths.size() > 1);

  uint64_t total = 0;
  size_t searched = 0;
  for (const std::string &path : paths) {
    std::optional<InputFile> file = open_or_complain(path, options, target, output);
    if (!file) continue;
    ++searched;
    total += reporter.report(*file, path);
  }
  if (searched == 0) return Exit::bad_input;
  reporter.finish(total);
  std::cerr << "Total matches = " << total << '\n';
  if (searched < paths.size()) return Exit::bad_input;  // A partial result must not replace a file.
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
      {"lines", "", run, "print each matching line once; -c, -n and -m then count lines"},
      {"no-overlap", "", run, "skip a match that starts inside the one before it"},
      {"line-number", "", run, "print line:offset", 'n'},
      {"max-count", "N", run, "stop reading a file after N matches", 'm'},
  };
  return {run_on_files, "KEYWORD FILE...", "whale book.txt --lines -in",
          tool_options(options, text_options())};
}

}  // namespace cudalabs::search
