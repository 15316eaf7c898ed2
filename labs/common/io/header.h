// Finds a table's header and its delimiter. docs/files.md has the rules.
#pragma once

#include "common/io/opening_lines.h"

namespace cudalabs {

struct Heading {
  char delimiter = ',';
  const Line *header = nullptr;
  size_t first_row = 0;     // Among the opening lines. Those before it are titles, or the header.
  bool is_guessed = false;  // Neither an option nor a column's name has settled it.
};

// R leaves the column of row names out of its header.
bool lacks_first_name(const Line &header, const Line &row, char delimiter, bool needs_quotes);

inline BadInput words_need_header(const std::string &file) {
  return BadInput(file, ": a header cannot be told from words; give --column NAME, --header or",
                  " --no-header");
}

// Throws BadInput if the lines allow two readings, or have no row that could be told from a header.
Heading find_heading(const std::string &file, const Opening &opening, const TableOptions &options);

}  // namespace cudalabs
