// The student's kernel, as a variant that the harness can check like any other.
#pragma once

#include "common/harness/machine.h"
#include "grading/examiner/channel.h"

namespace cudalabs::grading {

// Both are in the runner, at the other end of `channel`. It has one machine at a time.
std::unique_ptr<Machine> remote_machine(Channel &channel);
Variant remote_variant(Channel &channel);

}  // namespace cudalabs::grading
