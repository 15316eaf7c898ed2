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
      : input_(input), queue_(queue_counter, input.tiles()) {
    input_.load(queue_.tile(), vectors_, present_);
  }

  // After a barrier, calls `visit` on this thread's elements of the tile. Then starts to load the
  // block's next tile, or returns false if there is none.
  template <class Visit>
  __device__ bool read_tile(Visit visit) {
    queue_.advance();  // While the loads are still on their way.
#pragma unroll
    for (unsigned i = 0; i < tile_loads; ++i) {
      if (present_[i]) for_each_element<T>(vectors_[i], visit);
    }
    if (queue_.empty()) return false;
    input_.load(queue_.tile(), vectors_, present_);
    return true;
  }

 private:
  const Tiling<T> &input_;
  TileQueue queue_;
  uint4 vectors_[tile_loads];
  bool present_[tile_loads];
};

}  // namespace cudalabs
