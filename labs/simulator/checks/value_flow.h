// Follows a loaded value through the code, without running it.
#pragma once

#include "simulator/program/program.h"

namespace cudalabs::sim {

// Whether what the instruction at `site` reads can become part of a value or an address that is
// stored, or of an atomic other than atomicCAS. The site may be the call of a function that reads.
bool reaches_memory(const Program &program, uint32_t site);

// Whether it can decide a branch, as a flag does that a loop waits for.
bool steers_branch(const Program &program, uint32_t site);

}  // namespace cudalabs::sim
