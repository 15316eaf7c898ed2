#include "simulator/machine/barriers.h"

#include "simulator/checks/synchronization.h"
#include "simulator/machine/launch.h"

namespace cudalabs::sim {

void Barriers::reset() {
  barriers_ = {};
  live_threads_ = block_.launch.block_threads;
  leaver_.reset();
  had_early_exit_ = false;
}

void Barriers::arrive(Warp &warp, Lanes lanes, unsigned number, unsigned threads, Lanes votes) {
  Barrier &barrier = barriers_[number % 16];
  const Instruction &op = warp.instruction();
  const Actor actor{warp.site(), warp.thread(first_of(lanes))};
  if (barrier.arrived == 0) barrier = {threads, 0, 0, actor, warp.place_in_kernel()};
  if (threads == 0 && (op.mode & BarrierMode::is_aligned) != 0)
    check_same_barrier(warp.launch, barrier.first, actor);
  // A barrier for part of a block orders memory as a fence and a flag would.
  if (threads != 0) warp.launch.ordering.fence(warp, lanes, Strength::block);

  barrier.arrived += std::popcount(lanes);
  barrier.votes += std::popcount(votes & lanes);
  if ((op.mode & BarrierMode::only_arrives) == 0) warp.wait(lanes, Path::at_barrier, number % 16);
  const Frame &frame = *warp.path.frame;
  open_if_full(number % 16);
  warp.registers.enter(frame);
}

void Barriers::leave(Warp &warp, const Path &ended) {
  live_threads_ -= std::popcount(ended.lanes);
  if (!leaver_ || ended.last_access > leaver_->site)
    leaver_ = {ended.last_access, warp.thread(first_of(ended.lanes))};
  for (unsigned number = 0; number < barriers_.size(); ++number) open_if_full(number);
}

void Barriers::open_if_full(unsigned number) {
  Barrier &barrier = barriers_[number];
  const bool is_for_all = barrier.threads == 0;
  const unsigned needed = is_for_all ? live_threads_ : std::min(barrier.threads, live_threads_);
  if (barrier.arrived == 0 || barrier.arrived < needed) return;
  Launch &launch = block_.launch;
  had_early_exit_ |= leaver_.has_value();
  if (is_for_all && leaver_)
    check_early_exit(launch, barrier.first, barrier.place_in_kernel, *std::exchange(leaver_, {}));
  if (is_for_all) launch.ordering.barrier(block_);
  if (launch.counter != nullptr) launch.counter->add_barrier(barrier.first.site);

  for (Warp &warp : block_.warps) {
    Lanes released = 0;
    for (const Path &path : warp.others) {
      if (path.state != Path::at_barrier || path.barrier != number) continue;
      released |= path.lanes;
      const Instruction &op = launch.program.code[path.pc];
      if (op.out.empty()) continue;
      Vector<uint64_t> result;
      result.fill((op.mode & BarrierMode::count) != 0 ? barrier.votes
                  : (op.mode & BarrierMode::all) != 0 ? barrier.votes == barrier.arrived
                                                      : barrier.votes != 0);
      warp.registers.enter(*path.frame);
      warp.registers.write_any(op.out[0], result, path.lanes);
    }
    if (!is_for_all) {
      Vector<Time> seen{};
      for (const unsigned lane : Each{released}) seen[lane] = launch.ordering.now();
      acquire(warp, seen);
    }
    warp.resume(released);
  }
  barrier.arrived = 0;
}

}  // namespace cudalabs::sim
