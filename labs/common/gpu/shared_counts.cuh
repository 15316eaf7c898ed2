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

// Counts every tile that this block gets. Thread number `b` returns the block's count of bin `b`.
template <class T, unsigned Bins, unsigned Copies>
__device__ uint64_t count_tiles(const Tiling<T> &input, uint32_t *queue_counter,
                                SharedCounts<Bins, Copies> &table) {
  // The table is emptied into 64-bit registers long before its 32-bit counters could wrap.
  constexpr unsigned tiles_a_round = 512;

  const auto add = [&](T bin) { table.add(bin); };
  const auto my_total = [&] { return threadIdx.x < Bins ? table.total(threadIdx.x) : 0; };

  TileReader<T> reader(input, queue_counter);  // The first loads fly while the table is cleared.
  table.clear();
  __syncthreads();
  input.read_edges(add);

  uint64_t count = 0;
  for (unsigned tiles = 1; reader.read_tile(add); ++tiles) {
    if (tiles % tiles_a_round != 0) continue;
    __syncthreads();
    count += my_total();
    __syncthreads();
    table.clear();  // The barrier in read_tile comes between this and the next add.
  }
  __syncthreads();
  return count + my_total();
}

}  // namespace cudalabs
