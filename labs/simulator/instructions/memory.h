// What the instructions that go to memory share.
#pragma once

#include "simulator/instructions/families.h"

namespace cudalabs::sim {

// Takes the space, the order, the scope, and the hints to caches, which make no difference here.
void take_memory_modifiers(Decoder &decoder, Strength by_default = Strength::plain);
// After the last operand: the policy that goes with .L2::cache_hint.
void skip_cache_policy(Decoder &decoder);

inline Addresses addresses_of(Warp &warp, const Instruction &op) {
  return addresses_of(warp, op.in[0], op.offset, op.space);
}

}  // namespace cudalabs::sim
