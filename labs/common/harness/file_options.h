// The options of `run` that say how to read a file of numbers.
#pragma once

#include "common/harness/options.h"
#include "common/io/open_values.h"

namespace cudalabs {

Option column_option();
Option channel_option();
Option delimiter_option();
Option no_comments_option();
Option dtype_option();

ReadOptions read_options(const Options &options);

}  // namespace cudalabs
