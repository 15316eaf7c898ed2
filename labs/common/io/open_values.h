// Opens a file of numbers, whose format is told from its contents.
#pragma once

#include <memory>

#include "common/io/array_reader.h"
#include "common/io/table_layout.h"

namespace cudalabs {

struct ReadOptions {
  TableOptions table;
  std::vector<std::string> channels;
  std::optional<ElementType> raw_type;  // The file is bare values of this type.
  bool reals = false;                   // Text is read as doubles instead of integers.
};

// With several columns or channels picked, their values come side by side.
std::unique_ptr<ValueReader> open_values(InputFile file, const ReadOptions &options);

}  // namespace cudalabs
