// Opens a file of numbers, whose format is told from its contents.
#pragma once

#include <memory>

#include "common/io/table_layout.h"
#include "common/io/value_reader.h"

namespace cudalabs {

struct ReadOptions {
  TableOptions table;
};

std::unique_ptr<ValueReader> open_values(const std::string &path, const ReadOptions &options);

}  // namespace cudalabs
