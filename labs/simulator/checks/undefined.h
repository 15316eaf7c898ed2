// Follows values that were read from uninitialized memory. Reading and copying them is harmless,
// and right kernels do it at the edges of tiles. It is a fault once one steers a branch, makes an
// address, or is stored in global memory.
#pragma once

#include "simulator/machine/warp.h"

namespace cudalabs::sim {

// Before an instruction runs in a warp that has such values: passes them on to its outputs.
void follow_undefined(Warp &warp, const Instruction &op, Lanes lanes);

// The lanes have loaded a register from memory that nothing had written.
void mark_undefined(Warp &warp, const Register &loaded, Lanes lanes, const Region &region);

// Notes a fault if any of the lanes is undefined. `use` is what the thread does with the value.
void require_defined(Warp &warp, const Undefined &state, Lanes lanes, const char *use);

}  // namespace cudalabs::sim
