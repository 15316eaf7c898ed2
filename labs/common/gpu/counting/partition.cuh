// More bins than shared memory holds: cut them into buckets that it does hold, in two passes.
//
// The first pass sorts each tile of samples by bucket, and stores 16 bits of each in the tile's own
// place. In the second, a block counts one bucket's runs from many tiles. Global atomics would be
// simpler, but are several times slower, and far slower still on a popular bin.
#pragma once

#include <bit>
#include <cub/block/block_scan.cuh>

#include "common/gpu/counting/tally.cuh"

namespace cudalabs {

constexpr size_t longest_partitioned_round = size_t{1} << 27;
constexpr unsigned max_buckets = 1024;
constexpr unsigned bucket_bins = 1 << 14;  // 64 KiB of counters: any GPU has that.
constexpr unsigned sort_threads = 512;
constexpr unsigned thread_samples = 32;
constexpr unsigned tile_samples = sort_threads * thread_samples;

// Lies in a workspace.
struct SortedTiles {
  SortedTiles(size_t bins, size_t samples, void *memory, uint32_t *sizes)
      : buckets(ceil_div(bins, bucket_bins)),
        tiles(ceil_div(samples, tile_samples)),
        bucket_sizes(sizes),
        within_bucket(static_cast<uint16_t *>(memory)) {}

  size_t bytes() const { return size_t{tiles} * (tile_samples + buckets) * sizeof(uint16_t); }
  __device__ uint16_t *samples(size_t tile) const { return within_bucket + tile * tile_samples; }
  // Where each bucket's run ends in the tile.
  __device__ uint16_t *run_ends(size_t tile) const { return samples(tiles) + tile * buckets; }

  unsigned buckets, tiles;
  uint32_t *bucket_sizes;
  uint16_t *within_bucket;
};

constexpr uint32_t no_sample = UINT32_MAX;

template <class Binner>
__device__ void load_slots(const SampleRows &round, const Binner &binner,
                           uint32_t (&slots)[thread_samples]) {
  const uint32_t size = round.height * round.width;
  const uint32_t first = blockIdx.x * tile_samples + threadIdx.x;
  // From one of a thread's samples to its next is so many rows and so many columns.
  const uint32_t width = round.width;
  const size_t padding = round.pitch - width;
  const uint32_t column_step = sort_threads % width;
  const size_t step = sort_threads + sort_threads / width * padding;
  uint32_t column = first % width;
  size_t index = first + first / width * padding;
#pragma unroll
  for (unsigned i = 0; i < thread_samples; ++i) {
    slots[i] = first + i * sort_threads < size ? slot_at(binner, round, index) : no_sample;
    column += column_step;
    index += column >= width ? step + padding : step;
    if (column >= width) column -= width;
  }
}

// A counting sort. Each bucket has `copies` cursors, so that fewer lanes meet at one.
template <class Binner>
__global__ void __launch_bounds__(sort_threads, 2)
    sort_tiles(SampleRows round, Binner binner, Tally tally, SortedTiles sorted, unsigned copies) {
  using Scan = cub::BlockScan<uint32_t, sort_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  constexpr unsigned thread_cursors = max_buckets / sort_threads;
  __shared__ Scan::TempStorage scan_storage;
  __shared__ uint32_t cursors[max_buckets];
  __shared__ uint32_t rejects[reject_slots];
  __shared__ alignas(uint4) uint16_t staged[tile_samples];
  if (tally.is_finished()) return;

  uint32_t slots[thread_samples];
  load_slots(round, binner, slots);
  auto &mine =
      reinterpret_cast<uint32_t (&)[thread_cursors]>(cursors[threadIdx.x * thread_cursors]);
  for (uint32_t &cursor : mine) cursor = 0;
  if (threadIdx.x < reject_slots) rejects[threadIdx.x] = 0;
  __syncthreads();

  uint32_t *lane_cursors = cursors + (threadIdx.x & (copies - 1));
#pragma unroll
  for (const uint32_t slot : slots) {
    if (slot == no_sample) continue;
    atomicAdd(slot < tally.bins ? &lane_cursors[slot / bucket_bins * copies]
                                : &rejects[slot - tally.bins],
              1);
  }
  __syncthreads();
  uint32_t kept = 0;
  Scan(scan_storage).ExclusiveSum(mine, mine, kept);
  __syncthreads();
#pragma unroll
  for (const uint32_t slot : slots) {
    if (slot < tally.bins)
      staged[atomicAdd(&lane_cursors[slot / bucket_bins * copies], 1)] = slot % bucket_bins;
  }
  __syncthreads();

  auto *to = reinterpret_cast<uint4 *>(sorted.samples(blockIdx.x));
  for (unsigned i = threadIdx.x; i * sizeof(uint4) < kept * sizeof(uint16_t); i += sort_threads) {
    to[i] = reinterpret_cast<const uint4 *>(staged)[i];
  }
  for (unsigned bucket = threadIdx.x; bucket < sorted.buckets; bucket += sort_threads) {
    const uint32_t begin = bucket == 0 ? 0 : cursors[bucket * copies - 1];
    const uint32_t end = cursors[(bucket + 1) * copies - 1];
    sorted.run_ends(blockIdx.x)[bucket] = end;
    if (end > begin) atomicAdd(&sorted.bucket_sizes[bucket], end - begin);
  }
  if (threadIdx.x < reject_slots) tally.add(tally.bins + threadIdx.x, rejects[threadIdx.x]);
}

// The second pass.
cudaError_t count_sorted_tiles(const SortedTiles &sorted, const Tally &tally, cudaStream_t stream);

// The scratch space for rounds out of this many samples.
inline size_t partition_bytes(size_t bins, size_t samples) {
  return SortedTiles(bins, std::min(samples, longest_partitioned_round), nullptr, nullptr).bytes();
}

// `bucket_sizes` has max_buckets counters, which are zero before the call.
template <class Binner>
cudaError_t count_by_partition(const SampleRows &round, const Binner &binner, const Tally &tally,
                               uint32_t *bucket_sizes, void *scratch, cudaStream_t stream) {
  const SortedTiles sorted(tally.bins, round.height * round.width, scratch, bucket_sizes);
  const unsigned copies = std::min(std::bit_floor(max_buckets / sorted.buckets), warp_size);
  sort_tiles<<<sorted.tiles, sort_threads, 0, stream>>>(round, binner, tally, sorted, copies);
  return count_sorted_tiles(sorted, tally, stream);
}

}  // namespace cudalabs
