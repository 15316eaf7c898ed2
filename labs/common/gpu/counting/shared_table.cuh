// Up to about 100,000 bins: each block counts into a table in shared memory.
#pragma once

#include <bit>

#include "common/gpu/counting/pair_reader.cuh"
#include "common/gpu/counting/tally.cuh"
#include "common/gpu/tile_reader.cuh"

namespace cudalabs {

// Loads in flight need space in the L1 cache, which gets what shared memory leaves.
inline size_t table_limit_bytes() { return std::min(shared_bytes_a_block(), 195U << 10) - 64; }

// 32-bit counters, in as many copies as are quick to clear and to sum, as in opt_2dhisto.cu.
struct WideTable {
  explicit WideTable(uint32_t slots)
      : copies(std::clamp(std::bit_floor(12'000 / slots), 1U, warp_size)), words(slots * copies) {}

  __device__ void add(uint32_t *table, uint32_t slot, const Tally & /*tally*/) const {
    atomicAdd(&table[slot * copies + (threadIdx.x & (copies - 1))], 1);
  }

  __device__ uint32_t count(const uint32_t *table, uint32_t slot) const {
    uint32_t sum = 0;
    for (unsigned i = 0; i < copies; ++i) sum += table[slot * copies + ((slot + i) & (copies - 1))];
    return sum;
  }

  uint32_t copies, words;
};

// Two 16-bit counters to a word. The thread that brings one to 2^15 moves that much to the tally.
// It does so before the tile's barrier, and a tile has at most 2^15 samples, so none can wrap.
struct NarrowTable {
  static constexpr uint32_t spill = 1 << 15;
  static_assert(tile_threads * tile_loads * vector_bytes <= spill);

  explicit NarrowTable(uint32_t slots) : words(ceil_div(slots, 2)) {}

  __device__ void add(uint32_t *table, uint32_t slot, const Tally &tally) const {
    const unsigned shift = slot % 2 * 16;
    if ((atomicAdd(&table[slot / 2], 1 << shift) >> shift & 0xffff) == spill - 1) {
      atomicSub(&table[slot / 2], spill << shift);
      tally.add(slot, spill);
    }
  }

  __device__ uint32_t count(const uint32_t *table, uint32_t slot) const {
    return table[slot / 2] >> slot % 2 * 16 & 0xffff;
  }

  uint32_t words;
};

template <class Reader, class Input, class Binner, class Table>
__global__ void __launch_bounds__(tile_threads, 1)
    count_samples(Input input, Binner binner, Table layout, Tally tally, uint32_t *tile_queue) {
  extern __shared__ uint32_t table[];
  if (tally.is_finished()) return;
  Reader reader(input, tile_queue);
  for (unsigned i = threadIdx.x; i < layout.words; i += tile_threads) table[i] = 0;
  __syncthreads();

  const auto add = [&](auto... sample) { layout.add(table, binner(sample...), tally); };
  while (reader.read_tile(add)) {
  }
  if constexpr (std::is_same_v<Table, WideTable>) {
    input.read_edges(add);
  } else {  // No barrier limits how many edges are added at once.
    input.read_edges([&](auto... sample) { tally.add(binner(sample...), 1); });
  }
  __syncthreads();

  // Blocks start at different slots, so that they do not all queue for the same counters.
  const uint32_t first = blockIdx.x * tile_threads % tally.slots() / warp_size * warp_size;
  for (uint32_t i = threadIdx.x; i < tally.slots(); i += tile_threads) {
    const uint32_t slot = first + i < tally.slots() ? first + i : first + i - tally.slots();
    tally.add(slot, layout.count(table, slot));
  }
}

template <class Binner, class Table>
cudaError_t count_with_layout(const SampleRows &round, const Binner &binner, Table layout,
                              const Tally &tally, uint32_t *tile_queue, cudaStream_t stream) {
  using T = typename Binner::Sample;
  using Input = std::conditional_t<Binner::paired, PairTiling<T>, Tiling<T>>;
  using Reader = std::conditional_t<Binner::paired, PairReader<T>, TileReader<T>>;
  const auto input = [&] {
    const auto *values = static_cast<const T *>(round.values);
    if constexpr (Binner::paired) {
      return Input(values, static_cast<const T *>(round.paired), round.height, round.width,
                   round.pitch);
    } else {
      return Input(values, round.height, round.width, round.pitch);
    }
  }();
  const auto kernel = count_samples<Reader, Input, Binner, Table>;
  // The same limit on every call, so that calls from several threads cannot undercut each other.
  RETURN_IF_FAILED(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        static_cast<int>(table_limit_bytes())));
  kernel<<<input.blocks(), tile_threads, layout.words * sizeof(uint32_t), stream>>>(
      input, binner, layout, tally, tile_queue);
  return cudaGetLastError();
}

inline bool fits_shared_table(size_t slots) {
  return NarrowTable(slots).words * sizeof(uint32_t) <= table_limit_bytes();
}

// The round has fewer than 2^32 samples. `tile_queue` is as for TileQueue.
template <class Binner>
cudaError_t count_in_shared_table(const SampleRows &round, const Binner &binner, const Tally &tally,
                                  uint32_t *tile_queue, cudaStream_t stream) {
  const WideTable wide(tally.slots());
  return wide.words * sizeof(uint32_t) <= table_limit_bytes()
             ? count_with_layout(round, binner, wide, tally, tile_queue, stream)
             : count_with_layout(round, binner, NarrowTable(tally.slots()), tally, tile_queue,
                                 stream);
}

}  // namespace cudalabs
