#include "simulator/machine/block.h"

#include "simulator/checks/synchronization.h"
#include "simulator/machine/launch.h"
#include "simulator/program/addresses.h"

namespace cudalabs::sim {

Block::Block(Launch &its_launch) : launch(its_launch) {
  for (const SharedVariable &variable : launch.program.shared) {
    const size_t bytes = variable.is_dynamic ? launch.shape.dynamic_shared_bytes : variable.bytes;
    Region &region = shared.emplace_back("`" + variable.name + "` in shared memory", Space::shared,
                                         address_in(Window::shared, variable.address), bytes);
    region.shadow.cover(bytes);
  }
  while (warps.size() * warp_size < launch.block_threads) warps.emplace_back(*this, warps.size());
}

void Block::start(uint64_t its_number) {
  number = its_number;
  index = coordinates(number, launch.shape.grid);
  clocks = {};
  launch.ordering.barrier(*this);  // What the last block did to shared memory is in the past.
  barriers.reset();
  for (size_t i = 0; i < shared.size(); ++i)
    launch.program.shared[i].starts_as_zero ? shared[i].clear()
                                            : shared[i].undefine(0, shared[i].bytes());
  for (Warp &warp : warps) {
    const unsigned lanes = std::min(launch.block_threads - warp.number * warp_size, warp_size);
    warp.start(all_lanes >> (warp_size - lanes));
  }
}

bool Block::has_ended() const {
  return std::ranges::all_of(warps, [](const Warp &warp) { return warp.live == 0; });
}

void Block::run() {
  Random &random = launch.random;
  is_interrupted_ = false;
  for (unsigned rounds = 1 + random.size(5); rounds > 0; --rounds) {
    const unsigned first = random.below(warps.size()), count = warps.size();
    const unsigned step = random.below(2) == 0 ? 1 : count - 1;
    Warp::Turn best = Warp::blocked;
    for (unsigned i = 0; i < count; ++i) {
      best = std::max(best, warps[(first + i * step) % count].run(16 << random.below(9)));
      if (is_interrupted_) return;
    }
    if (has_ended() || best == Warp::polled) return;
    if (best == Warp::blocked) fail_on_deadlock(*this);
  }
}

}  // namespace cudalabs::sim
