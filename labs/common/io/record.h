// Splits one record of a table into its cells.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/errors.h"

namespace cudalabs {

struct Cell {
  std::string_view text;  // Trimmed, and without its outer quotes.
  bool quoted = false;

  std::string unescaped() const;  // With " for each "".
};

enum class Comments { none, whole_lines, after_numbers_too };

struct Dialect {
  char delimiter = ',';
  Comments comments = Comments::after_numbers_too;
  size_t needed_cells = 0;  // No comment may swallow any of these.
};

// Splits the record that starts `lines`, and returns its length with its final \n. Returns 0 if a
// quote is still open at the end of `lines`.
//
// The delimiter ' ' stands for any run of blanks. A comment yields no cells, and empty cells at the
// end of the record are dropped, so a blank line or a row of bare delimiters has none.
size_t split_record(std::string_view lines, Dialect dialect, std::vector<Cell> &cells);

// A quote that is open for longer than this is taken as never closed.
constexpr size_t longest_quote = 16 << 20;
BadInput never_closed(const std::string &file, size_t line);

// Splits each unquoted cell further, at its blanks.
void split_at_blanks(std::vector<Cell> &cells);

}  // namespace cudalabs
