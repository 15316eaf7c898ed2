// What a search looks for, and how its result is judged.
#pragma once

#include <iostream>

#include "common/cli/read_file.h"
#include "common/cli/variant.h"
#include "common/text_span.h"
#include "search/ref_search.h"

namespace cudalabs::search {

struct Query {
  std::string keyword;
  bool ignore_case = false;

  Keyword on_host() const { return {as_text(keyword).data(), keyword.size(), ignore_case}; }
};

// An output is the total, and then as many of the offsets as it has room for.
inline Fault compare_matches(std::span<const uint64_t> is, std::span<const uint64_t> gold) {
  if (is[0] != gold[0]) return concat("the total is ", is[0], ", but should be ", gold[0]);
  const size_t kept = std::min(is[0], is.size() - 1);
  return first_difference("the offset of match", is.subspan(1, kept), gold.subspan(1, kept));
}

inline std::string within_limits(std::string keyword) {
  if (keyword.empty()) throw BadInput("the keyword is empty");
  if (keyword.size() > Keyword::max_size) throw BadInput("the keyword is longer than 1 MiB");
  return keyword;
}

inline std::string keyword_in(const std::string &path) {
  std::string keyword = within_limits(read_file(path, Keyword::max_size));
  if (keyword.size() > 1 && keyword.find('\n') == keyword.size() - 1)
    std::cerr << "note: " << path << ": its final line break is part of the keyword\n";
  return keyword;
}

// The keyword is the contents of --keyword-file if there is one, and otherwise `typed`.
inline Query query_from(const Options &options, const std::string &typed) {
  const auto path = options.text("keyword-file");
  if (path && options.has("keyword")) throw BadInput("--keyword does not go with --keyword-file");
  return {path ? keyword_in(*path) : within_limits(typed), options.has("ignore-case")};
}

}  // namespace cudalabs::search
