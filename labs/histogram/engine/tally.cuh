// What the counting kernels share: where a round's counts go.
#pragma once

#include "common/gpu/launch.cuh"
#include "histogram/engine/binners.h"

namespace cudalabs::histogram {

struct Tally {
  uint32_t bins;
  uint32_t *counts;         // Of the bins and the reject slots; zero before a round.
  const uint32_t *is_open;  // If not null, and zero, every bin is full and the round is skipped.

  __host__ __device__ uint32_t slots() const { return bins + reject_slots; }
  __device__ bool is_finished() const { return is_open != nullptr && *is_open == 0; }
  __device__ void add(uint32_t slot, uint32_t count) const {
    if (count != 0) atomicAdd(&counts[slot], count);
  }
};

// Whether a block's shared memory can hold a table with this many slots.
bool fits_shared_table(size_t slots);

// A round has fewer than 2^32 samples. `tile_queue` is as for TileQueue.
cudaError_t count_in_shared_table(const Samples &round, const Binning &binning, const Tally &tally,
                                  uint32_t *tile_queue, cudaStream_t stream);

constexpr size_t longest_partitioned_round = size_t{1} << 27;
constexpr unsigned max_buckets = 1024;
size_t partition_bytes(size_t bins, size_t samples);

// `bucket_sizes` has max_buckets counters, which are zero before the call.
cudaError_t count_by_partition(const Samples &round, const Binning &binning, const Tally &tally,
                               uint32_t *bucket_sizes, void *scratch, cudaStream_t stream);

}  // namespace cudalabs::histogram
