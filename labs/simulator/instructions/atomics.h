// The handler of atom and red, which mbarrier uses too.
#pragma once

#include "simulator/instructions/memory.h"

namespace cudalabs::sim {

// `op.scalar` takes the old value and then the operands, and gives the new value.
void run_atomic(Warp &warp, const Instruction &op, Lanes lanes);

}  // namespace cudalabs::sim
