// Netpbm's grey images (PGM), binary and plain.
#pragma once

#include <memory>

#include "common/io/input_file.h"
#include "common/io/value_reader.h"

namespace cudalabs {

bool starts_as_pgm(std::string_view start);

std::unique_ptr<ValueReader> open_pgm(InputFile file);

}  // namespace cudalabs
