// What the user and the lab have to say about a table.
#pragma once

#include <optional>

#include "common/io/missing.h"
#include "common/io/record.h"

namespace cudalabs {

struct TableOptions {
  std::vector<std::string> columns;  // Names, or numbers from 1. With none, every value is read.
  std::optional<char> delimiter;
  std::optional<bool> has_header;
  size_t skipped_lines = 0;
  MissingMarks missing;
  Comments comments = Comments::after_numbers_too;
  bool takes_words = false;          // The lab has a use for them.
  bool is_text = false;              // Even what looks like a number is a word.
  const char *fraction_advice = "";  // Follows the message about a number that is not an integer.
  bool is_matrix = false;            // Every row is as long as the first, and no value is missing.
  bool is_paired = false;            // With another file, so a missing value keeps its place.
  bool keeps_long_integers = false;  // Among doubles, their exact values are listed apart.
};

}  // namespace cudalabs
