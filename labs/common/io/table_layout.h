// Works out, from its first lines, how a text file is laid out.
#pragma once

#include "common/io/line_buffer.h"
#include "common/io/table_options.h"

namespace cudalabs {

struct TableLayout {
  Dialect dialect;
  std::vector<std::string> names;  // Empty when there is no header.
  std::vector<size_t> picked;      // The columns to read, from 0. With none, every value is read.
  size_t width = 0;                // No row has more cells, and between blanks none has fewer.
  size_t first_line = 1;           // The number of the line after the title and the header.
  bool holds_words = false;        // Then one column is picked.
};

// Consumes the title and the header. Throws BadInput when they allow more than one reading.
TableLayout read_layout(LineBuffer &buffer, const TableOptions &options);

}  // namespace cudalabs
