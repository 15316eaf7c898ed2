// The lists of --all, --top and --counts. None is held in memory but that of --top.
#pragma once

#include "common/cli/variant.h"
#include "mode/library/cpu_mode.h"

namespace cudalabs::mode {

// Calls `visit` with each entry of the list that the options ask for.
template <class Value>
void for_each_listed(const std::vector<Value> &values, Backend backend, const Options &options,
                     const VisitCount &visit);

}  // namespace cudalabs::mode
