// The first lines of a table, from which its layout is worked out.
#pragma once

#include "common/io/line_buffer.h"
#include "common/io/table_options.h"

namespace cudalabs {

// A comma may be a decimal mark and a blank may be part of a name, so those two come last.
constexpr std::string_view all_delimiters = ";\t|, ";

struct Line {
  std::string text;  // With its \n. Of an enormous list, only the start.
  size_t number;
  size_t end;  // The offset of what follows it.
  Comments comments;

  std::vector<Cell> split(char delimiter, size_t needed_cells = 0) const {
    std::vector<Cell> cells;
    split_record(text, {delimiter, comments, needed_cells}, cells);
    return cells;
  }
  bool has(char delimiter) const { return text.find(delimiter) != std::string::npos; }
  std::string_view trimmed() const;
};

struct Opening {
  std::vector<Line> lines;      // Up to 100 that are neither blank nor comments.
  std::optional<Line> comment;  // The last one above them, with a blank for its #.
  std::string delimiters;       // Those that the table may have.
  size_t first_line = 1;        // The number of the line at which the buffer now stands.
};

// Consumes what --skip skips, and Excel's `sep=` line.
Opening read_opening(LineBuffer &buffer, const TableOptions &options);

}  // namespace cudalabs
