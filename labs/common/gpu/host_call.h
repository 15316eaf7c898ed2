// How a function for host data chooses between the CPU and the GPU, and reports a failure.
#pragma once

#include <functional>

#include "common/gpu/staging.h"
#include "common/include/cudalabs/status.h"

namespace cudalabs {

// For work that the CPU can do as well, so a GPU that is not set up rightly is no error.
bool has_working_gpu();

// Runs one of the two, and turns whatever it throws into a Status.
Status run_on(Where where, const std::function<void()> &cpu, const std::function<void()> &gpu,
              bool gpu_is_faster = false);

}  // namespace cudalabs
