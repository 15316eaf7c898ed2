// The instructions for which lanes of a warp must come together: shuffles, votes and their like.
#pragma once

#include "simulator/machine/warp.h"

namespace cudalabs::sim {

// The operands of the lanes that meet. They may be at different instructions of one kind.
struct Meeting {
  explicit Meeting(Warp &its_warp) : warp(its_warp) {}

  Warp &warp;
  uint32_t site = 0;
  Lanes lanes = 0;
  Vector<uint64_t> in[3], out[2];
  Undefined undefined;  // Of in[0], and afterwards of out[0].
};

// The handler of every instruction that has a mask. It waits for all that the mask names, but for
// those that have ended, and then calls `op.collective`.
void meet(Warp &warp, const Instruction &op, Lanes lanes);

// Lets those waiting lanes go on that are no longer waiting for anyone.
void hold_meetings(Warp &warp);

// For an instruction that needs the whole warp at one place, as mma does. If this returns false,
// the lanes wait, and run the instruction again once all are there.
bool gather_whole_warp(Warp &warp, Lanes lanes);

}  // namespace cudalabs::sim
