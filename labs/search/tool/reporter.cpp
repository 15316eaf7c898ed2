#include "search/tool/reporter.h"

#include <numeric>
#include <utility>

#include "common/io/text.h"

namespace cudalabs::search {

Reporter::Reporter(const Target &target, const SearchRules &rules, Output &output, bool json)
    : target_(target),
      rules_(rules),
      output_(output),
      json_(json),
      names_keywords_(target.many != nullptr && !rules.by_lines),
      search_(target, rules, [&output] { output.flush(); }) {
  if (!names_keywords_) return;
  for (const std::string &keyword : target.keywords)
    names_.push_back(json ? JsonObject::text_of(keyword) : printable(keyword));
}

uint64_t Reporter::report(InputFile &file, const std::string &path, bool is_one_of_several) {
  if (json_) return as_json(file, path);
  return as_text(file, is_one_of_several ? printable(path) + ':' : "");
}

uint64_t Reporter::search(InputFile &file, const FileSearch::OnMatch &on_match,
                          const LineCollector::OnLine &on_line,
                          const std::function<void(uint32_t, uint64_t)> &on_count) {
  if (rules_.by_lines) return search_.search_lines(file, on_line);
  const std::vector<uint64_t> counts = search_.search(file, on_match);
  for (uint32_t keyword = 0; rules_.count_only && keyword < names_.size(); ++keyword) {
    if (!target_.many->set.is_repeat(keyword)) on_count(keyword, counts[keyword]);
  }
  return std::reduce(counts.begin(), counts.end());
}

uint64_t Reporter::as_text(InputFile &file, const std::string &prefix) {
  const bool in_colour = output_.is_terminal() && std::getenv("NO_COLOR") == nullptr;
  const auto start = [&](uint64_t line) -> Output & {
    if (!prefix.empty()) output_ << prefix;
    return rules_.line_numbers ? output_ << line << ':' : output_;
  };
  const auto on_match = [&](uint64_t offset, uint32_t keyword, uint64_t line) {
    start(line) << offset;
    if (names_keywords_) output_ << '\t' << names_[keyword];
    output_ << '\n';
  };
  const auto on_line = [&](const MatchingLine &line) {
    start(line.number) << (in_colour ? with_colour(line) : line.text) << '\n';
  };
  const auto on_count = [&](uint32_t keyword, uint64_t count) {
    output_ << prefix << names_[keyword] << '\t' << count << '\n';
  };
  const uint64_t count = search(file, on_match, on_line, on_count);
  if (rules_.count_only && !names_keywords_) output_ << prefix << count << '\n';
  return count;
}

uint64_t Reporter::as_json(InputFile &file, const std::string &path) {
  output_ << std::exchange(file_separator_, ", ") << JsonObject().add("file", path).opening();
  const bool has_list = !rules_.count_only || names_keywords_;
  const bool has_objects = rules_.line_numbers || names_keywords_;
  const char *list = rules_.by_lines     ? "lines"
                     : rules_.count_only ? "counts"
                     : has_objects       ? "matches"
                                         : "offsets";
  if (has_list) output_ << ", \"" << list << "\": [";
  const char *separator = "";
  const auto next = [&]() -> Output & { return output_ << std::exchange(separator, ", "); };
  const auto on_match = [&](uint64_t offset, uint32_t keyword, uint64_t line) {
    if (!has_objects) {
      next() << offset;
      return;
    }
    next() << '{';
    if (rules_.line_numbers) output_ << R"("line": )" << line << ", ";
    output_ << R"("offset": )" << offset;
    if (names_keywords_) output_ << R"(, "keyword": )" << names_[keyword];
    output_ << '}';
  };
  const auto on_line = [&](const MatchingLine &line) {
    next() << JsonObject().add("line", line.number).add("text", line.text).text();
  };
  const auto on_count = [&](uint32_t keyword, uint64_t count) {
    next() << R"({"keyword": )" << names_[keyword] << R"(, "count": )" << count << '}';
  };
  const uint64_t count = search(file, on_match, on_line, on_count);
  output_ << (has_list ? "]" : "") << R"(, "count": )" << count << '}';
  return count;
}

}  // namespace cudalabs::search
