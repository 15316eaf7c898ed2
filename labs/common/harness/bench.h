// The `bench` command.
#pragma once

#include "common/harness/lab.h"

namespace cudalabs {

Exit bench(const Lab &lab, const Options &options);

}  // namespace cudalabs
