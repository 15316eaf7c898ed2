#include "simulator/checks/ordering.h"

#include "simulator/machine/launch.h"

namespace cudalabs::sim {

void WarpClocks::reset() {
  all_met = any_met = 0;
  met.clear();
  acquired = {};
  has_acquired = false;
}

void WarpClocks::share_acquired(Lanes lanes) {
  if (!has_acquired) return;
  Time latest = 0;
  for (const unsigned lane : Each{lanes}) latest = std::max(latest, acquired[lane]);
  for (const unsigned lane : Each{lanes}) acquired[lane] = latest;
}

Time Ordering::tick() {
  if (now_ == UINT32_MAX) throw Unsupported("more than 2^32 barriers and fences in a launch");
  return ++now_;
}

void Ordering::barrier(Block &block) {
  block.clocks.barrier = tick();
  block.clocks.acquired = block.clocks.acquired_by_any;
}

void Ordering::sync_warp(Warp &warp, Lanes lanes) {
  WarpClocks &clocks = warp.clocks;
  clocks.any_met = tick();
  if (lanes == warp.live) {
    clocks.all_met = now_;
    return;
  }
  clocks.met.resize(warp_size);
  Vector<Time> known{};  // Each lane passes on what it has from earlier meetings.
  for (const unsigned lane : Each{lanes}) {
    for (unsigned i = 0; i < warp_size; ++i) known[i] = std::max(known[i], clocks.met[lane][i]);
    known[lane] = now_;
  }
  for (const unsigned lane : Each{lanes}) clocks.met[lane] = known;
}

void Ordering::fence(Warp &warp, Lanes lanes, Strength scope) {
  Time acquired = warp.block.clocks.acquired;
  for (const unsigned lane : Each{lanes}) acquired = std::max(acquired, warp.clocks.acquired[lane]);
  fences_[warp.thread(0) >> thread_bits].push_back({tick(), scope, warp.thread(0), lanes,
                                                    warp.block.clocks.barrier, warp.clocks.any_met,
                                                    acquired});
}

void acquire(Warp &warp, const Vector<Time> &written) {
  for (unsigned lane = 0; lane < warp_size; ++lane)
    warp.clocks.acquired[lane] = std::max(warp.clocks.acquired[lane], written[lane]);
  warp.clocks.has_acquired = true;
  Time &by_any = warp.block.clocks.acquired_by_any;
  by_any = std::max(by_any, std::ranges::max(written));
}

bool Ordering::is_before(const Record &earlier, const Warp &warp, unsigned lane) const {
  const ThreadId distance = earlier.thread ^ warp.thread(lane);
  const bool in_same_block = distance >> thread_bits == 0;
  if (earlier.time == 0 || distance == 0) return true;
  if (in_same_block && earlier.time < warp.block.clocks.barrier) return true;
  const WarpClocks &clocks = warp.clocks;
  if (distance < warp_size) {
    if (earlier.time < clocks.all_met) return true;
    if (!clocks.met.empty() && earlier.time < clocks.met[lane][lane ^ distance]) return true;
  }
  const Time seen = std::max(clocks.acquired[lane], warp.block.clocks.acquired);
  return seen > earlier.time && is_released(earlier, seen, in_same_block);
}

bool Ordering::is_released(const Record &earlier, Time seen, bool in_same_block) const {
  const auto found = fences_.find(earlier.thread >> thread_bits);
  if (found == fences_.end()) return false;
  const std::vector<Fence> &fences = found->second;
  const unsigned lane = earlier.thread % warp_size;
  Time released_in_block = UINT32_MAX;
  for (auto it = std::ranges::upper_bound(fences, earlier.time, {}, &Fence::time);
       it != fences.end() && it->time <= seen; ++it) {
    const bool by_its_warp = it->first_of_warp == earlier.thread - lane &&
                             (has(it->lanes, lane) || earlier.time < it->warp_met);
    if (!by_its_warp && earlier.time >= it->barrier && it->acquired < released_in_block) continue;
    if (in_same_block || it->scope == Strength::device) return true;
    released_in_block = std::min(released_in_block, it->time);
  }
  return false;
}

}  // namespace cudalabs::sim
