// Reports of threads that wait for the wrong thing: at barriers, at warp functions, or in a loop.
#pragma once

#include "simulator/checks/report.h"

namespace cudalabs::sim {

class Block;

struct MissedBarrier : ProgramFault {
  using ProgramFault::ProgramFault;
};

// Two threads have arrived at __syncthreads(), which must be the same one.
void check_same_barrier(const Launch &launch, Actor first, Actor second);

// A barrier opens without a thread that has ended, and whose last access was at `leaver.site`.
// Returning early is allowed, and skipping the barrier is not.
void check_early_exit(const Launch &launch, Actor waiter, uint32_t barrier_in_kernel, Actor leaver);

[[noreturn]] void fail_on_foreign_mask(const Warp &warp, unsigned lane, Lanes mask);
[[noreturn]] void fail_on_deadlock(Block &block);
[[noreturn]] void fail_on_hang(std::span<Block *const> resident);

}  // namespace cudalabs::sim
