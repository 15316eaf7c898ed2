// A resident block: its warps, its shared memory and its barriers. It serves one block of the grid
// after another.
#pragma once

#include <deque>

#include "simulator/machine/barriers.h"

namespace cudalabs::sim {

class Block {
 public:
  explicit Block(Launch &its_launch);
  void start(uint64_t its_number);

  // Gives each warp a few turns, in a seeded order. Throws ProgramFault if all wait for each other.
  void run();
  bool has_ended() const;

  // Other blocks may be waiting for what this one has just done, or be harmed by what it does next.
  void let_others_run() { is_interrupted_ = true; }

  Launch &launch;
  uint64_t number = 0;
  std::array<uint32_t, 3> index{};
  std::deque<Warp> warps;
  std::vector<Region> shared;  // As in Program::shared.
  Barriers barriers{*this};
  BlockClocks clocks;
  unsigned turns_to_miss = 0;

 private:
  bool is_interrupted_ = false;
};

}  // namespace cudalabs::sim
