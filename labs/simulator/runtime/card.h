// The simulated card: a few SMs of an A100, or with --sim-arch 75 of a T4.
#pragma once

#include "common/arithmetic.h"
#include "simulator/simulator.h"

namespace cudalabs::sim {

struct Card : Settings {
  static constexpr unsigned threads_a_block = 1024, default_shared_bytes = 48 << 10;
  static constexpr unsigned largest_block[3] = {1024, 1024, 64};
  static constexpr unsigned largest_grid[3] = {INT32_MAX, 65535, 65535};

  bool is_turing() const { return architecture == 75; }
  unsigned threads_an_sm() const { return is_turing() ? 1024 : 2048; }
  unsigned blocks_an_sm() const { return is_turing() ? 16 : 32; }
  unsigned shared_bytes_an_sm() const { return (is_turing() ? 64 : 164) << 10; }
  unsigned reserved_shared_bytes() const { return is_turing() ? 0 : 1024; }
  unsigned shared_bytes_a_block() const { return shared_bytes_an_sm() - reserved_shared_bytes(); }

  // PTX does not say how many registers a kernel needs, so those set no limit.
  unsigned resident_blocks(size_t threads, size_t shared_bytes) const {
    if (threads == 0 || threads > threads_a_block) return 0;
    const size_t shared =
        std::max<size_t>(round_up(shared_bytes + reserved_shared_bytes(), 128), 1);
    return std::min({size_t{blocks_an_sm()}, threads_an_sm() / round_up(threads, 32),
                     shared_bytes_an_sm() / shared});
  }
};

}  // namespace cudalabs::sim
