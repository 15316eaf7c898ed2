// The options of `run` that say how to read a file of numbers.
#pragma once

#include "common/cli/options.h"
#include "common/io/open_values.h"

namespace cudalabs {

Option delimiter_option();
// That one and the rest, for a lab that reads every format.
std::vector<Option> file_options();

ReadOptions read_options(const Options &options);

}  // namespace cudalabs
