// The partition's second pass, which is the same for every binner.
#include "common/gpu/counting/partition.cuh"

namespace cudalabs {
namespace {

constexpr unsigned count_threads = max_buckets;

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

cudaError_t count_sorted_tiles(const SortedTiles &sorted, const Tally &tally, cudaStream_t stream) {
  constexpr int table_bytes = bucket_bins * sizeof(uint32_t);
  RETURN_IF_FAILED(cudaFuncSetAttribute(count_buckets, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        table_bytes));
  const unsigned blocks = round_up(2 * sorted.buckets, resident_blocks(count_threads));
  count_buckets<<<blocks, count_threads, table_bytes, stream>>>(sorted, tally);
  return cudaGetLastError();
}

}  // namespace cudalabs
