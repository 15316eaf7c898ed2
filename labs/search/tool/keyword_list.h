// Gathers the keywords of -e and -f.
#pragma once

#include "common/cli/options.h"

namespace cudalabs::search {

inline bool has_keyword_list(const Options &options) {
  return options.has("word") || options.has("word-list");
}

// Those of -e, then those of --keyword-file, then the lines of each -f that are not blank.
std::vector<std::string> keyword_list(const Options &options);

// Drops each keyword that starts with another. The rest match the same lines, but at most once an
// offset, however they were nested.
std::vector<std::string> shortest_prefixes(std::vector<std::string> keywords, bool ignore_case);

}  // namespace cudalabs::search
