// Reads the tiles of an array at the speed of memory, each by whichever block is ready.
#pragma once

#include "common/gpu/tile_queue.cuh"
#include "common/gpu/tiling.cuh"

namespace cudalabs {

// Every thread of a block makes the same calls.
template <class T>
class TileReader {
 public:
  // Starts to load the block's first tile. `queue_counter` is as for TileQueue.
  __device__ TileReader(const Tiling<T> &input, uint32_t *queue_counter)
      : input_(input), queue_(queue_counter, input.tiles()), loaded_(input.load(queue_.tile())) {}

  // After a barrier, calls `visit` on this thread's elements of the tile. Then starts to load the
  // block's next tile, or returns false if there is none.
  template <class Visit>
  __device__ bool read_tile(Visit visit) {
    queue_.advance();  // While the loads are still on their way.
    loaded_.for_each(visit);
    if (queue_.empty()) return false;
    loaded_ = input_.load(queue_.tile());
    return true;
  }

 private:
  const Tiling<T> &input_;
  TileQueue queue_;
  TileShare<T> loaded_;
};

}  // namespace cudalabs
