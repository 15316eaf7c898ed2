// Works out, from its first lines, how a text file is laid out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/io/line_buffer.h"

namespace cudalabs {

struct TableOptions {
  std::vector<std::string> columns;  // Names, or numbers from 1. With none, every value is read.
  std::optional<char> delimiter;
  const char *fraction_advice = "";  // Follows the message about a number that is not an integer.
  bool has_comments = true;
  bool is_matrix = false;  // Every row is as long as the first, and no cell is empty.
  bool is_paired = false;  // With another file, so that skipping a cell would put them out of step.
};

struct TableLayout {
  char delimiter = ',';
  std::vector<std::string> names;  // Empty when there is no header.
  std::vector<size_t> picked;      // The columns that were asked for, from 0.
  size_t first_line = 1;           // The number of the line after the title and the header.
};

// Consumes the title and the header. Throws BadInput when they allow more than one reading.
TableLayout read_layout(LineBuffer &buffer, const TableOptions &options);

}  // namespace cudalabs
