// Counts samples into up to about 98,000 bins, by privatization.
//
// Each SM runs one block, which has its own table in shared memory. The blocks take tiles of
// samples from a queue, and read them with 16-byte loads. At the end, each block adds its table to
// the counts in global memory. So nearly all atomics are in shared memory.
//
// The table is a WideTable if that fits, and otherwise a NarrowTable.
#pragma once

#include <bit>

#include "common/gpu/counting/narrow_table.cuh"
#include "common/gpu/counting/tally.cuh"
#include "common/gpu/tile_reader.cuh"

namespace cudalabs {

// Adds up the adjacent copies of a counter, whose number is a power of two. Neighbouring threads
// start at different copies, and so in different banks.
template <class Sum>
__device__ Sum sum_of_copies(const Sum *counters, uint32_t slot, uint32_t copies) {
  Sum sum = 0;
#pragma unroll 8
  for (unsigned i = 0; i < copies; ++i)
    sum += counters[slot * copies + ((slot + i) & (copies - 1))];
  return sum;
}

// A table of 32-bit counters. As in opt_2dhisto.cu, it has several copies, to reduce bank
// conflicts. There are only as many copies as are quick to clear and to sum.
class WideTable {
 public:
  static uint32_t words(uint32_t slots) { return slots * copies_of(slots); }
  explicit WideTable(const Tally &tally) : copies_(copies_of(tally.slots())) {}

  // The remaining functions run in a block. `memory` is `words` words of shared memory, all zero.
  __device__ void lay_out(uint32_t *memory) { counters_ = memory; }

  __device__ void add(uint32_t slot) const {
    atomicAdd(&counters_[slot * copies_ + (threadIdx.x & (copies_ - 1))], 1);
  }

  template <class Share, class Binner>
  __device__ void add_tile(const Share &share, const Binner &binner) const {
    share.for_each([&](auto... sample) { add(binner(sample...)); });
  }

  // For a binner that looks up a whole vector of real numbers at once.
  template <class T, class Binner>
  __device__ void look_up_tile(const TileShare<T> &share, const Binner &binner) const {
#pragma unroll
    for (unsigned i = 0; i < tile_loads && share.present[i]; ++i) {
      T samples[vector_bytes / sizeof(T)];
      uint32_t slots[vector_bytes / sizeof(T)];
      memcpy(samples, &share.vectors[i], vector_bytes);
      binner.axis.look_up(samples, slots);
#pragma unroll
      for (const uint32_t slot : slots) add(slot);
    }
  }

  __device__ uint32_t count(uint32_t slot) const { return sum_of_copies(counters_, slot, copies_); }

 private:
  static uint32_t copies_of(uint32_t slots) {
    return std::clamp(std::bit_floor(12'000 / slots), 1U, warp_size);
  }

  uint32_t copies_;
  uint32_t *counters_ = nullptr;
};

// The largest table. It leaves room for the L1 cache, which shares its storage with shared memory
// and is needed by loads in flight.
inline size_t table_limit_words() {
  return (std::min(shared_bytes_a_block(), 195U << 10) - 64) / sizeof(uint32_t);
}

// Any kernel can have this much shared memory without asking. Asking the device takes long enough
// to slow down a small input.
constexpr size_t words_unasked = (47 << 10) / sizeof(uint32_t);

inline bool block_can_have(size_t words) {
  return words <= words_unasked || words <= table_limit_words();
}

inline bool fits_shared_table(size_t slots) { return block_can_have(NarrowTable::words(slots)); }

// With a fused epilogue, the last block to update a slot passes its final count to the epilogue.
// That saves a second launch. Each counter of the tally then packs two numbers: the low 24 bits are
// the count, and the high 8 bits are the number of blocks that have added to it.
constexpr uint32_t one_block = 1 << 24;

// Only a WideTable supports a fused epilogue. With this few slots, the table is always wide.
inline bool can_fuse_epilogue(size_t samples, size_t slots) {
  return samples < one_block && slots <= 8192 + reject_slots;
}

struct NoEpilogue {
  bool is_fused = false;
  __device__ void operator()(uint32_t /*slot*/, uint32_t /*count*/) const {}
};

template <class Input, class Binner, class Table, class Epilogue>
__global__ void __launch_bounds__(tile_threads, 1)
    count_samples(const __grid_constant__ Input input, Binner binner, Table table,
                  uint32_t table_words, bool has_lookup, Tally tally, uint32_t *tile_queue,
                  Epilogue epilogue) {
  extern __shared__ uint4 shared_memory[];
  if (tally.is_finished()) return;
  TileReader reader(input, tile_queue);
  for (unsigned i = threadIdx.x; i < table_words / 4; i += tile_threads) shared_memory[i] = uint4{};
  table.lay_out(reinterpret_cast<uint32_t *>(shared_memory));

  const auto count_tiles = [&](const auto &slot_of) {
    while (reader.read_tile([&](const auto &share) { table.add_tile(share, slot_of); })) {
    }
  };
  const auto make_lookup = [&] {
    binner.make_lookup(shared_memory + table_words / 4, threadIdx.x, tile_threads);
  };
  constexpr bool is_real = std::is_floating_point_v<typename Binner::Sample>;
  if constexpr (is_real && Binner::paired) {  // One branch for the pair, instead of one each.
    if (has_lookup) make_lookup();
    count_tiles([&](auto... pair) {
      if (const uint32_t slot = binner.guess(pair...); slot != unsure) [[likely]]
        return slot;
      return binner(pair...);
    });
  } else if constexpr (is_real && std::is_same_v<Table, WideTable>) {
    if (has_lookup) {
      make_lookup();
      while (reader.read_tile([&](const auto &share) { table.look_up_tile(share, binner); })) {
      }
    } else {
      count_tiles(binner);
    }
  } else {
    count_tiles(binner);
  }
  input.read_edges([&](auto... sample) { table.add(binner(sample...)); });
  __syncthreads();

  if constexpr (std::is_same_v<Table, NarrowTable>) {
    table.finish();
  } else {
    for_each_staggered(tally.slots(), [&](uint32_t slot) {
      const uint32_t mine = table.count(slot);
      if (!epilogue.is_fused) return tally.add(slot, mine);
      const uint32_t sum = atomicAdd(&tally.counts[slot], one_block + mine) + one_block + mine;
      if (sum / one_block != gridDim.x) return;
      atomicExch(&tally.counts[slot], 0);
      epilogue(slot, sum % one_block);
    });
  }
}

template <class Binner>
auto tiling_for(const SampleRows &round) {
  using T = typename Binner::Sample;
  const auto *values = static_cast<const T *>(round.values);
  if constexpr (Binner::paired) {
    return PairTiling<T>(values, static_cast<const T *>(round.paired), round.height, round.width,
                         round.pitch);
  } else {
    return Tiling<T>(values, round.height, round.width, round.pitch);
  }
}

// `Input` is a Tiling, or another class like it.
template <class Table, class Input, class Binner, class Epilogue = NoEpilogue>
cudaError_t count_with_table(const Input &input, const Binner &binner, const Tally &tally,
                             uint32_t *tile_queue, cudaStream_t stream, Epilogue epilogue = {}) {
  const auto kernel = count_samples<Input, Binner, Table, Epilogue>;
  const uint32_t table_words = round_up(Table::words(tally.slots()), 4);
  const bool has_lookup =
      binner.lookup_words() != 0 && block_can_have(table_words + binner.lookup_words());
  const size_t words = table_words + (has_lookup ? binner.lookup_words() : 0);
  // Every call sets the same limit. Otherwise, a call on one host thread could lower the limit that
  // another has just raised.
  if (words > words_unasked)
    RETURN_IF_FAILED(allow_shared_bytes(kernel, table_limit_words() * sizeof(uint32_t)));
  const unsigned blocks =
      std::min(input.blocks(), epilogue.is_fused ? UINT32_MAX / one_block : UINT32_MAX);
  kernel<<<blocks, tile_threads, words * sizeof(uint32_t), stream>>>(
      input, binner, Table(tally), table_words, has_lookup, tally, tile_queue, epilogue);
  return cudaGetLastError();
}

// `round` must have fewer than 2^32 samples, and the tally's counts must be zero. `tile_queue` is
// the counter of a TileQueue.
template <class Binner, class Epilogue = NoEpilogue>
cudaError_t count_in_shared_table(const SampleRows &round, const Binner &binner, const Tally &tally,
                                  uint32_t *tile_queue, cudaStream_t stream,
                                  Epilogue epilogue = {}) {
  const auto input = tiling_for<Binner>(round);
  return block_can_have(WideTable::words(tally.slots()))
             ? count_with_table<WideTable>(input, binner, tally, tile_queue, stream, epilogue)
             : count_with_table<NarrowTable>(input, binner, tally, tile_queue, stream, epilogue);
}

}  // namespace cudalabs
