// The partition's first kernel, which sorts each tile of the values into buckets by their hash, and
// how the second reads one bucket back.
//
// A block sorts its tile in shared memory, and writes it to the tile's own place. So it needs no
// count of the whole input beforehand, and all its stores are coalesced. The values of one bucket
// in one tile are called a run. Hot values (mode_call.h) are only counted, so no bucket gets too
// many.
#pragma once

#include "common/gpu/early_launch.cuh"
#include "common/gpu/tiling.cuh"
#include "mode/library/block_table.cuh"

namespace cudalabs::mode {

constexpr unsigned most_buckets = 1280;
constexpr unsigned most_sort_threads = 512;
template <class Key>
constexpr unsigned thread_values = 128 / sizeof(Key);

// Describes the sorted tiles in a workspace. It does not own that memory.
template <class Key>
struct Buckets {
  Buckets(size_t size, uint32_t buckets, void *memory = nullptr)
      : count(buckets),
        // A large tile gives long runs, which are quick to read.
        tile_size(thread_values<Key> * most_sort_threads /
                  (shared_bytes_a_block() > 96 << 10 ? 1 : 2)),
        tiles(ceil_div(size, tile_size)),
        values(static_cast<Key *>(memory)) {}

  size_t bytes() const {
    return round_up(tiles * (tile_size * sizeof(Key) + (count + 1) * sizeof(uint16_t)),
                    scratch_alignment);
  }
  __device__ Key *tile(size_t number) const { return values + number * tile_size; }
  // Where each run starts in the tile, and then where the last one ends.
  __device__ uint16_t *starts(size_t number) const {
    return reinterpret_cast<uint16_t *>(tile(tiles)) + number * (count + 1);
  }

  // The whole block calls this. It passes the bucket's values to `visit` in batches.
  //
  // Runs are short, and their lengths vary. So a warp numbers the 16-byte vectors of up to 32 runs
  // straight through, and each lane takes every 32nd. That keeps all lanes busy.
  template <class Visit>
  __device__ void for_each_in(uint32_t bucket, const Visit &visit) const {
    constexpr unsigned width = vector_bytes / sizeof(Key), in_flight = 4;
    const unsigned lane = threadIdx.x % warp_size, warps = blockDim.x / warp_size;
    const unsigned warp_runs = min((tiles + warps - 1) / warps, warp_size);
    const auto bounds_of = [&](uint32_t number) -> uint32_t {  // Of a run, in two halves.
      if (lane >= warp_runs || number >= tiles) return 0;
      return starts(number)[bucket] | starts(number)[bucket + 1] << 16;
    };
    uint32_t first = threadIdx.x / warp_size * warp_runs;
    for (uint32_t next = bounds_of(first + lane); first < tiles; first += warps * warp_runs) {
      const uint32_t bounds = next;
      next = bounds_of(first + warps * warp_runs + lane);
      const uint32_t begin = bounds & 0xffff, end = bounds >> 16;
      const uint32_t vectors = begin == end ? 0 : (end - 1) / width - begin / width + 1;
      uint32_t total = 0;
      const uint32_t before = sum_in_lower_lanes(vectors, total);

      for (uint32_t done = 0; done < total; done += in_flight * warp_size) {
        Batch<Key, in_flight * width> batch{};
#pragma unroll
        for (unsigned i = 0; i < in_flight; ++i) {
          const uint32_t number = done + i * warp_size + lane;
          int owner = 0;
#pragma unroll
          for (int step = warp_size / 2; step > 0; step /= 2)
            owner += __shfl_sync(all_lanes, before, owner + step) <= number ? step : 0;
          const uint32_t own = __shfl_sync(all_lanes, bounds, owner), from = own & 0xffff;
          const uint32_t at =
              (from / width + number - __shfl_sync(all_lanes, before, owner)) * width;
          const uint32_t in_run =
              (1U << min((own >> 16) - at, width)) - (1U << (max(from, at) - at));
          batch.wanted |= number < total ? in_run << i * width : 0;
          const uint4 loaded =
              __ldcg(number < total ? reinterpret_cast<const uint4 *>(tile(first + owner) + at)
                                    : &idle_vector);
          memcpy(&batch.values[i * width], &loaded, sizeof loaded);
        }
        visit(batch);
      }
    }
  }

  uint32_t count, tile_size, tiles;
  Key *values;
};

// A counting sort of one tile: count each bucket's values, take a prefix sum, and scatter. The
// order within a run does not matter, so atomics hand out the places.
template <class Value>
__global__ void __launch_bounds__(most_sort_threads, 2)
    sort_by_hash(const __grid_constant__ Source<Value> source, HotValues<KeyOf<Value>> *hot,
                 Buckets<KeyOf<Value>> buckets) {
  using Key = KeyOf<Value>;
  using Hot = HotValues<Key>;
  struct alignas(2 * sizeof(Key)) Pair {
    Key first, second;
  };
  constexpr unsigned each = thread_values<Key>, width = vector_bytes / sizeof(Key);
  __shared__ uint32_t counters[most_buckets + Hot::entries];  // The cursors, and the hot counts.
  __shared__ Pair hot_pairs[Hot::entries / 2];
  extern __shared__ uint4 shared_memory[];
  auto *staged = reinterpret_cast<Key *>(shared_memory);

  Key mine[each];
  const size_t first = size_t{blockIdx.x} * buckets.tile_size + threadIdx.x;
  const unsigned count = source.load_every(mine, 0, first, blockDim.x);
  for (unsigned i = threadIdx.x; i < most_buckets + Hot::entries; i += blockDim.x) counters[i] = 0;
  wait_for_last_kernel();
  let_next_kernel_start();
  const uint32_t multiplier = hot->multiplier;
  const bool has_hot = hot->are_any != 0;
  for (unsigned i = threadIdx.x; has_hot && i < Hot::entries / 2; i += blockDim.x)
    hot_pairs[i] = reinterpret_cast<const Pair *>(hot->values)[i];
  __syncthreads();

  uint32_t kept = 0;  // A bit for each value that goes to a bucket.
#pragma unroll
  for (unsigned i = 0; i < each; ++i) {
    const uint32_t hash = scrambled(mine[i], multiplier);
    uint32_t counter = __umulhi(hash, buckets.count);
    if (has_hot) {
      const uint32_t number = hash >> (32 - Hot::pair_bits);
      const Pair pair = hot_pairs[number];
      if (pair.second == mine[i]) counter = most_buckets + 2 * number + 1;
      if (pair.first == mine[i]) counter = most_buckets + 2 * number;
    }
    if (i < count) atomicAdd(&counters[counter], 1);
    if (i < count && counter < most_buckets) kept |= 1U << i;
  }
  __syncthreads();
  const uint32_t size = scan_in_block(counters, buckets.count);
  // The last vector is stored whole, so the rest of it must hold something.
  if (threadIdx.x < -size % width) staged[size + threadIdx.x] = 0;
  // Hashing again takes fewer registers than keeping the hashes, which the compiler would do.
  uint32_t same_multiplier = multiplier;
  asm volatile("" : "+r"(same_multiplier));
#pragma unroll
  for (unsigned i = 0; i < each; ++i) {
    const uint32_t bucket = __umulhi(scrambled(mine[i], same_multiplier), buckets.count);
    if ((kept >> i & 1) != 0) staged[atomicAdd(&counters[bucket], 1)] = mine[i];
  }
  __syncthreads();

  for (unsigned i = threadIdx.x; i * width < size; i += blockDim.x)
    reinterpret_cast<uint4 *>(buckets.tile(blockIdx.x))[i] = shared_memory[i];
  for (unsigned i = threadIdx.x; i <= buckets.count; i += blockDim.x)
    buckets.starts(blockIdx.x)[i] = i == 0 ? 0 : counters[i - 1];
  for (unsigned i = threadIdx.x; has_hot && i < Hot::entries; i += blockDim.x) {
    if (counters[most_buckets + i] != 0) atomicAdd(&hot->counts[i], counters[most_buckets + i]);
  }
}

}  // namespace cudalabs::mode
