// PTX gives each value a register of its own, and a kernel may have thousands. Most live for only a
// few instructions, and so can share, which keeps a block's registers in the processor's cache.
#pragma once

#include "simulator/program/program.h"

namespace cudalabs::sim {

// Sets `index` in every register of a routine that starts at `start`, and `is_result_used`.
// The frame pointer is the first of the longs.
FileSizes allocate_registers(std::span<Instruction> code, uint32_t start, Name names);

}  // namespace cudalabs::sim
