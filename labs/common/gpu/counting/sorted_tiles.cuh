// What the partition's first pass leaves for its second: tiles of samples, each sorted by bucket.
#pragma once

#include "common/gpu/counting/tally.cuh"

namespace cudalabs {

constexpr unsigned max_buckets = 1024;
constexpr unsigned tile_samples = 1 << 14;

// A bucket's counters take 128 KiB where a block can have that, and else the 64 KiB of any GPU.
inline unsigned bits_within_bucket() { return shared_bytes_a_block() >= 128 << 10 ? 15 : 14; }

// The samples of a bucket, plus this for each tile that has any.
constexpr uint64_t one_run = uint64_t{1} << 32;

// Lies in a workspace.
struct SortedTiles {
  SortedTiles(size_t bins, size_t samples, void *memory = nullptr, uint64_t *sizes = nullptr)
      : bits(bits_within_bucket()),
        buckets(ceil_div(bins, 1 << bits)),
        tiles(ceil_div(samples, tile_samples)),
        bucket_sizes(sizes),
        within_bucket(static_cast<uint16_t *>(memory)) {}

  size_t bytes() const { return size_t{tiles} * (tile_samples + buckets) * sizeof(uint16_t); }
  __device__ uint16_t *samples(size_t tile) const { return within_bucket + tile * tile_samples; }
  // Where each bucket's run ends in the tile.
  __device__ uint16_t *run_ends(size_t tile) const { return samples(tiles) + tile * buckets; }

  unsigned bits, buckets, tiles;
  uint64_t *bucket_sizes;
  uint16_t *within_bucket;
};

// Like cudaMemsetAsync for whole 16-byte vectors, but the first pass can start meanwhile.
cudaError_t clear_counters(void *counters, size_t bytes, cudaStream_t stream);

// The second pass.
cudaError_t count_sorted_tiles(const SortedTiles &sorted, const Tally &tally, cudaStream_t stream);

}  // namespace cudalabs
