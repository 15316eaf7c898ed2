// Tells a header from data by where the numbers are, when the user has not said.
#pragma once

#include "common/io/header.h"

namespace cudalabs {

inline bool holds_number(const Cell &cell) { return is_number(cell.text); }

// From 0, if `column` is a number from 1.
std::optional<size_t> position_of(const std::string &column);

// The delimiter by which `line` is a row of data; nothing if it has only words.
std::optional<char> data_delimiter(const Line &line, const Line *above, std::string_view allowed,
                                   const TableOptions &options);

Heading guess_heading(const std::string &file, const Opening &opening, const TableOptions &options);

}  // namespace cudalabs
