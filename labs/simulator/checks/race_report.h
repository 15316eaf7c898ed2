// Decides whether two accesses that nothing orders are a fault, and says so.
#pragma once

#include "simulator/checks/races.h"

namespace cudalabs::sim {

constexpr bool is_read(Use use) { return use == plain_read || use == atomic_read; }
constexpr bool is_atomic(Use use) { return use == atomic_read || use == atomic_write; }

struct Side {
  Record record;
  Use use;
};

// Notes a fault, unless one is a read whose value only steers a branch or feeds an atomicCAS. That
// is a common habit and mostly safe, so it draws a warning.
void judge_race(Warp &warp, const Region &region, size_t offset, const Side &earlier,
                const Side &later);

}  // namespace cudalabs::sim
