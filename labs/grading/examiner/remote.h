// The student's kernel, as a variant that the harness can check like any other.
#pragma once

#include "common/harness/machine.h"
#include "grading/examiner/channel.h"
#include "grading/examiner/request.h"

namespace cudalabs::grading {

// Returns the reply, if it is a request that gets one.
uint64_t ask(Channel &channel, const Request &request);

// From now on, simulator.h speaks to the simulator in the runner.
void use_remote_simulator(Channel &channel);

// Both are in the runner, at the other end of `channel`. It has one machine at a time.
std::unique_ptr<Machine> remote_machine(Channel &channel);
Variant remote_variant(Channel &channel);

}  // namespace cudalabs::grading
