// A block's sixteen barriers. __syncthreads() is number 0, for all its threads.
#pragma once

#include "simulator/checks/report.h"
#include "simulator/machine/warp.h"

namespace cudalabs::sim {

struct BarrierMode {
  enum : uint32_t { count = 1, all = 2, any = 4, only_arrives = 8, is_aligned = 16 };
};

class Barriers {
 public:
  explicit Barriers(Block &block) : block_(block) {}
  void reset();

  // `threads` is 0 for the whole block. `votes` are the lanes whose predicate is true.
  void arrive(Warp &warp, Lanes lanes, unsigned number, unsigned threads, Lanes votes);
  // Threads that have ended are not waited for.
  void leave(Warp &warp, const Path &ended);
  bool had_early_exit() const { return had_early_exit_; }

 private:
  struct Barrier {
    unsigned threads = 0, arrived = 0, votes = 0;
    Actor first;  // To arrive.
    uint32_t place_in_kernel = 0;
  };

  void open_if_full(unsigned number);

  Block &block_;
  std::array<Barrier, 16> barriers_;
  unsigned live_threads_ = 0;
  bool had_early_exit_ = false;
  // Of the threads that have ended since the last barrier, the one that went farthest.
  std::optional<Actor> leaver_;
};

}  // namespace cudalabs::sim
