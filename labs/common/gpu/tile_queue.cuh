// Hands numbered tiles of work to whichever block is ready.
//
// Multiprocessors do not all get the same share of the memory system. Give each a fixed share of
// the input and the fast ones idle at the end, which costs about 4%.
#pragma once

#include <cstdint>

namespace cudalabs {

// Every thread of a block makes the same calls. The grid has no more blocks than there are tiles.
class TileQueue {
 public:
  // `counter` is zero at the launch, and zero again once the queue is empty.
  __device__ TileQueue(uint32_t *counter, uint32_t tiles) : counter_(counter), tiles_(tiles) {}

  __device__ bool empty() const { return tile_ >= tiles_; }
  __device__ uint32_t tile() const { return tile_; }

  // Once for each tile, around the start of its loads. The ticket then travels with them. Anywhere
  // else, a thread might wait for the one before it starts the other.
  template <class StartLoads>
  __device__ auto draw(StartLoads start_loads) {
    slot_ ^= 1;
    if (threadIdx.x == 0) next() = ticket_ + 2 * gridDim.x;
    const auto loading = start_loads();
    // The very last draw wraps the counter to zero.
    if (threadIdx.x == 0 && !empty()) ticket_ = atomicInc(counter_, tiles_ - 1);
    return loading;
  }

  // After a draw, moves to the block's next tile, and is a barrier.
  __device__ void advance() {
    __syncthreads();
    tile_ = next();
  }

 private:
  __device__ uint32_t &next() const {
    // Two slots in turn, so that no thread can be overtaken while it reads one.
    __shared__ uint32_t slots[2];
    return slots[slot_];
  }

  uint32_t *counter_;
  uint32_t tiles_;
  // A block's first two tiles need no draw: they are blockIdx.x and blockIdx.x + gridDim.x.
  uint32_t tile_ = blockIdx.x;
  uint32_t ticket_ = blockIdx.x - gridDim.x;
  unsigned slot_ = 0;
};

}  // namespace cudalabs
