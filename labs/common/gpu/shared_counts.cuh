// A block's private histogram in shared memory.
#pragma once

#include "common/gpu/tile_reader.cuh"

namespace cudalabs {

// A bin's copies lie side by side, and a lane always uses the same copy. Lanes with different
// copies therefore never meet in a bank, whatever the data.
template <unsigned Bins, unsigned Copies>
class SharedCounts {
 public:
  static_assert(Copies % 4 == 0 && warp_size % Copies == 0);

  __device__ void clear() {
    auto *quads = reinterpret_cast<uint4 *>(counts_);
    for (unsigned i = threadIdx.x; i < Bins * Copies / 4; i += blockDim.x) quads[i] = uint4{};
  }

  // Adding 1 and ignoring the result is the cheapest atomic there is.
  __device__ void add(unsigned bin) { atomicAdd(&counts_[bin][threadIdx.x % Copies], 1); }

  __device__ uint32_t total(unsigned bin) const {
    const auto *quads = reinterpret_cast<const uint4 *>(counts_[bin]);
    uint32_t sum = 0;
#pragma unroll
    for (unsigned i = 0; i < Copies / 4; ++i) {
      // Bins that share banks start at different copies.
      const uint4 quad = quads[(i + bin * Copies / warp_size) % (Copies / 4)];
      sum += quad.x + quad.y + quad.z + quad.w;
    }
    return sum;
  }

 private:
  alignas(uint4) uint32_t counts_[Bins][Copies];
};

// The table is emptied into 64-bit registers after each round of tiles, long before it could wrap.
constexpr unsigned longest_round = 512;

// Counts the tiles that this block gets. Thread number `b` returns the block's count of bin `b`.
//
// Rounds start at `round` tiles and grow. Between them, every thread calls `go_on` with its count
// so far. If that says no, the block stops, and leaves the queue's counter above zero.
template <class T, unsigned Bins, unsigned Copies, class GoOn>
__device__ uint64_t count_tiles(const Tiling<T> &input, uint32_t *queue_counter,
                                SharedCounts<Bins, Copies> &table, unsigned round, GoOn go_on) {
  const auto add = [&](T bin) { table.add(bin); };
  const auto my_total = [&] { return threadIdx.x < Bins ? table.total(threadIdx.x) : 0; };

  TileReader<T> reader(input, queue_counter);  // The first loads fly while the table is cleared.
  table.clear();
  __syncthreads();
  input.read_edges(add);

  uint64_t count = 0;
  for (unsigned left = round; reader.read_tile(add);) {
    if (--left > 0) continue;
    __syncthreads();
    count += my_total();
    if (!__syncthreads_or(go_on(count))) return count;
    table.clear();  // The barrier in read_tile comes between this and the next add.
    left = round = min(4 * round, longest_round);
  }
  __syncthreads();
  return count + my_total();
}

}  // namespace cudalabs
