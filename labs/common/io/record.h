// Splits one record of a table into its cells.
#pragma once

#include <string_view>
#include <vector>

namespace cudalabs {

struct Cell {
  std::string_view text;  // Trimmed, and without its quotes.
  bool quoted = false;
};

struct Dialect {
  char delimiter = ',';
  bool has_comments = true;
};

// Splits the record that starts `lines`, and returns its length with its final \n. Returns 0 if a
// quote is still open at the end of `lines`.
//
// The delimiter ' ' stands for any run of blanks. A comment yields no cells, and empty cells at the
// end of the record are dropped, so a blank line or a row of bare delimiters has none.
size_t split_record(std::string_view lines, Dialect dialect, std::vector<Cell> &cells);

// Splits each unquoted cell further, at its blanks.
void split_at_blanks(std::vector<Cell> &cells);

}  // namespace cudalabs
