// Finds two threads that use the same memory with nothing to order them, where one changes it and
// they are not both atomic. It does not matter which of them came first, or whether harm was done.
#pragma once

#include "simulator/memory/access.h"

namespace cudalabs::sim {

// Whether the running load or store does. Volatile is atomic in global memory, where flags between
// blocks are made of it, but for a read that decides nothing: that is data, and needs a fence. In
// shared memory it is mostly a relic of warps that ran in lockstep, and no excuse for a race.
bool counts_as_atomic(Warp &warp, const Region &region);

// Records the access. `unchanged` are the lanes of a store that wrote what was there already.
void check_for_races(Warp &warp, const Access &access, Use use, Lanes unchanged = 0);

// For an atomic or volatile read: the lanes learn of the latest write there.
void acquire(Warp &warp, const Access &access);

}  // namespace cudalabs::sim
