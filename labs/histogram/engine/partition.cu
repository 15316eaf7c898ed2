// More bins than shared memory holds: cut them into buckets that it does hold, in two passes.
//
// The first pass sorts each tile of samples by bucket, and stores 16 bits of each in the tile's own
// place. In the second, a block counts one bucket's runs from many tiles. Global atomics would be
// simpler, but are several times slower, and far slower still on a popular bin.
#include <bit>
#include <cub/block/block_scan.cuh>

#include "histogram/engine/tally.cuh"

namespace cudalabs::histogram {
namespace {

constexpr unsigned bucket_bins = max_bins / max_buckets;  // 64 KiB of counters: any GPU has that.
constexpr unsigned sort_threads = 512;
constexpr unsigned thread_samples = 32;
constexpr unsigned tile_samples = sort_threads * thread_samples;
constexpr unsigned count_threads = max_buckets;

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
__device__ void load_slots(const Samples &round, const Binner &binner,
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
    sort_tiles(Samples round, Binner binner, Tally tally, SortedTiles sorted, unsigned copies) {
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

// This block counts every `parts`-th tile's run of one bucket. A spare block has no parts.
struct Share {
  unsigned bucket, part, parts;
};

// Every bucket in use gets a block, and the blocks beyond those go to the buckets by size.
__device__ Share find_share(const SortedTiles &sorted, void *shared_memory) {
  using Scan = cub::BlockScan<uint32_t, count_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  struct Storage {
    Scan::TempStorage scan;
    Share share;
  };
  auto &storage = *static_cast<Storage *>(shared_memory);
  if (threadIdx.x == 0) storage.share = {};

  const uint64_t size = threadIdx.x < sorted.buckets ? sorted.bucket_sizes[threadIdx.x] : 0;
  const unsigned extra = gridDim.x - __syncthreads_count(size != 0);
  const uint32_t parts = size == 0 ? 0 : 1 + size * extra / (uint64_t{sorted.tiles} * tile_samples);
  uint32_t first = 0;
  Scan(storage.scan).ExclusiveSum(parts, first);
  if (blockIdx.x - first < parts) storage.share = {threadIdx.x, blockIdx.x - first, parts};
  __syncthreads();
  const Share share = storage.share;
  __syncthreads();
  return share;
}

__device__ void count_run(const uint16_t *samples, unsigned begin, unsigned end, uint32_t *table) {
  constexpr unsigned in_flight = 10;  // A typical run of 256, and a little more.
  for (unsigned start = begin + threadIdx.x % warp_size; start < end;
       start += in_flight * warp_size) {
    uint16_t bins[in_flight];
#pragma unroll
    for (unsigned i = 0; i < in_flight; ++i) {
      if (start + i * warp_size < end) bins[i] = __ldg(samples + start + i * warp_size);
    }
#pragma unroll
    for (unsigned i = 0; i < in_flight; ++i) {
      if (start + i * warp_size < end) atomicAdd(&table[bins[i]], 1);
    }
  }
}

__global__ void __launch_bounds__(count_threads) count_buckets(SortedTiles sorted, Tally tally) {
  extern __shared__ uint4 memory[];
  const Share share = find_share(sorted, memory);
  if (share.parts == 0) return;
  auto *table = reinterpret_cast<uint32_t *>(memory);
  for (unsigned i = threadIdx.x; i < bucket_bins; i += count_threads) table[i] = 0;
  __syncthreads();

  // Each lane looks up one run, and then the whole warp counts them one after another.
  const unsigned lane_step = count_threads / warp_size * share.parts;
  for (unsigned first = share.part + threadIdx.x / warp_size * share.parts; first < sorted.tiles;
       first += warp_size * lane_step) {
    const unsigned tile = first + threadIdx.x % warp_size * lane_step;
    const bool exists = tile < sorted.tiles;
    const unsigned begin = exists && share.bucket > 0 ? sorted.run_ends(tile)[share.bucket - 1] : 0;
    const unsigned end = exists ? sorted.run_ends(tile)[share.bucket] : 0;
    for (unsigned lanes = __ballot_sync(all_lanes, end > begin); lanes != 0; lanes &= lanes - 1) {
      const int lane = __ffs(static_cast<int>(lanes)) - 1;
      count_run(sorted.samples(first + lane * lane_step), __shfl_sync(all_lanes, begin, lane),
                __shfl_sync(all_lanes, end, lane), table);
    }
  }
  __syncthreads();
  for (unsigned i = threadIdx.x; i < bucket_bins; i += count_threads)
    tally.add(share.bucket * bucket_bins + i, table[i]);
}

}  // namespace

size_t partition_bytes(size_t bins, size_t samples) {
  return SortedTiles(bins, std::min(samples, longest_partitioned_round), nullptr, nullptr).bytes();
}

cudaError_t count_by_partition(const Samples &round, const Binning &binning, const Tally &tally,
                               uint32_t *bucket_sizes, void *scratch, cudaStream_t stream) {
  const SortedTiles sorted(tally.bins, round.size(), scratch, bucket_sizes);
  const unsigned copies = std::min(std::bit_floor(max_buckets / sorted.buckets), warp_size);
  with_binner(round, binning, [&](const auto &binner) {
    sort_tiles<<<sorted.tiles, sort_threads, 0, stream>>>(round, binner, tally, sorted, copies);
  });

  constexpr int table_bytes = bucket_bins * sizeof(uint32_t);
  RETURN_IF_FAILED(cudaFuncSetAttribute(count_buckets, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        table_bytes));
  const unsigned blocks = round_up(2 * sorted.buckets, resident_blocks(count_threads));
  count_buckets<<<blocks, count_threads, table_bytes, stream>>>(sorted, tally);
  return cudaGetLastError();
}

}  // namespace cudalabs::histogram
