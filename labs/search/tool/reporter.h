// Prints what a search finds, as text or as JSON.
#pragma once

#include "common/io/output.h"
#include "search/tool/file_search.h"

namespace cudalabs::search {

class Reporter {
 public:
  Reporter(const Target &target, const SearchRules &rules, Output &output, bool json);

  // Searches one file, prints its matches and returns their number.
  uint64_t report(InputFile &file, const std::string &path, bool is_one_of_several);

 private:
  uint64_t as_text(InputFile &file, const std::string &prefix);
  uint64_t as_json(InputFile &file, const std::string &path);
  // With count_only and many keywords, it then calls `on_count` for each that is no repeat.
  uint64_t search(InputFile &file, const FileSearch::OnMatch &on_match,
                  const LineCollector::OnLine &on_line,
                  const std::function<void(uint32_t keyword, uint64_t count)> &on_count);

  const Target &target_;
  SearchRules rules_;
  Output &output_;
  bool json_, names_keywords_;
  FileSearch search_;
  std::vector<std::string> names_;  // The keywords as they are printed.
  const char *file_separator_ = "";
};

}  // namespace cudalabs::search
