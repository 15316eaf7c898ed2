// Reads the tiles of an array at the speed of memory, each by whichever block is ready.
#pragma once

#include "common/gpu/tile_queue.cuh"
#include "common/gpu/tiling.cuh"

namespace cudalabs {

// `Input` is a Tiling, or has its `tiles` and `load`. Every thread of a block makes the same calls.
template <class Input>
class TileReader {
 public:
  using Share = decltype(std::declval<Input>().load(0));

  // Starts to load the block's first tile. `queue_counter` is as for TileQueue.
  __device__ TileReader(const Input &input, uint32_t *queue_counter)
      : input_(input), queue_(queue_counter, input.tiles()) {
    start_loads();
  }

  // After a barrier, calls `use` on this thread's share of a tile. Returns whether there is
  // another. The next one starts to load after `use`, or `Meanwhile`, which can pay if `use` has
  // barriers.
  template <bool Meanwhile = false, class Use>
  __device__ bool read_tile(Use use) {
    queue_.advance();  // While the loads are still on their way.
    const Share share = loaded_;
    if (Meanwhile) start_loads();
    use(share);
    if (queue_.empty()) return false;
    if (!Meanwhile) start_loads();
    return true;
  }

 private:
  // Past the last tile, this reads none of the array.
  __device__ void start_loads() {
    loaded_ = queue_.draw([&] { return input_.load(queue_.tile()); });
  }

  const Input &input_;
  TileQueue queue_;
  Share loaded_;
};

}  // namespace cudalabs
