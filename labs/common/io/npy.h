// NumPy's .npy format, versions 1 to 3.
#pragma once

#include "common/io/array_reader.h"

namespace cudalabs {

constexpr std::string_view npy_magic = "\x93NUMPY";

// Leaves `file` at the first value.
ArrayFormat read_npy_header(InputFile &file);

}  // namespace cudalabs
