// Says whether one thread's access happens before another's, whatever the schedule.
//
// Barriers are exact. For fences, a simple rule stands in for PTX's release and acquire: an access
// is ordered before a thread if a fence follows it, and that thread has since seen any atomic write
// that came after the fence. That orders all that PTX orders, and a little more.
#pragma once

#include <unordered_map>

#include "simulator/memory/shadow.h"
#include "simulator/program/program.h"

namespace cudalabs::sim {

class Block;

struct BlockClocks {
  Time barrier = 0;          // The latest.
  Time acquired = 0;         // The latest write that all threads know of, through a barrier.
  Time acquired_by_any = 0;  // And that any does.
};

struct WarpClocks {
  Time all_met = 0;  // The latest __syncwarp of all lanes.
  Time any_met = 0;
  std::vector<Vector<Time>> met;  // For each pair of lanes. Empty until only some lanes meet.
  Vector<Time> acquired{};
  bool has_acquired = false;

  void reset();
  void share_acquired(Lanes lanes);
};

// Each lane has seen a write that was made at this time.
void acquire(Warp &warp, const Vector<Time> &written);

class Ordering {
 public:
  Time now() const { return now_; }
  bool has_fences() const { return !fences_.empty(); }

  void barrier(Block &block);
  void sync_warp(Warp &warp, Lanes lanes);
  void fence(Warp &warp, Lanes lanes, Strength scope);

  bool is_before(const Record &earlier, const Warp &warp, unsigned lane) const;

 private:
  struct Fence {
    Time time;
    Strength scope;
    ThreadId first_of_warp;
    Lanes lanes;
    Time barrier, warp_met, acquired;  // What those lanes knew of others.
  };

  Time tick();
  bool is_released(const Record &earlier, Time seen, bool in_same_block) const;

  Time now_ = 1;
  std::unordered_map<uint32_t, std::vector<Fence>> fences_;  // By block.
};

}  // namespace cudalabs::sim
