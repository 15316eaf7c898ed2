#include "mode/library/by_counting.cuh"

#include <cub/device/device_select.cuh>

#include "common/gpu/counting/partition.cuh"
#include "common/gpu/counting/shared_table.cuh"
#include "mode/library/sample_places.h"

namespace cudalabs::mode {
namespace {

constexpr unsigned threads = 1024;
constexpr unsigned bucket_bits = 14;

constexpr uint32_t hash(uint32_t value, unsigned bits, uint32_t multiplier = 0x85ebca6b) {
  value *= multiplier;
  return (value ^ value >> 15) * multiplier >> (32 - bits);
}

// Each value is counted in two small tables. It seldom collides with a popular one in both.
__global__ void __launch_bounds__(threads)
    summarize_sample(const uint32_t *values, size_t size, Sample *sample) {
  constexpr unsigned bits = 12;
  __shared__ uint32_t hits[2][1 << bits];
  __shared__ int32_t least, greatest;
  __shared__ Score best;
  uint32_t mine[sample_size / threads];
  for (unsigned i = 0; i < sample_size / threads; ++i)
    mine[i] = values[sample_place(i * threads + threadIdx.x, size)];
  const auto chance = static_cast<uint32_t>(clock64());
  const auto probe =
      static_cast<int32_t>(values[sample_place(hash(chance + (threadIdx.x << 20), 32), size)]);
  for (unsigned i = threadIdx.x; i < 1 << bits; i += threads) hits[0][i] = hits[1][i] = 0;
  if (threadIdx.x == 0) {
    least = INT32_MAX;
    greatest = INT32_MIN;
    best = 0;
  }
  __syncthreads();

  const auto first = [&](uint32_t value) { return &hits[0][hash(value, bits)]; };
  const auto second = [&](uint32_t value) { return &hits[1][hash(value, bits, 0xc2b2ae35)]; };
  for (const uint32_t value : mine) {
    atomicAdd(first(value), 1);
    atomicAdd(second(value), 1);
    atomicMin(&least, static_cast<int32_t>(value));
    atomicMax(&greatest, static_cast<int32_t>(value));
  }
  __syncthreads();
  Score score = 0;
  for (const uint32_t value : mine)
    score = max(score, score_of(value, min(*first(value), *second(value))));
  score = warp_best(score);
  if (threadIdx.x % warp_size == 0) atomicMax(&best, score);
  const unsigned strays = __syncthreads_count(probe < least || probe > greatest);
  if (threadIdx.x == 0) {
    *sample = {least, greatest, static_cast<uint32_t>(value_in(best)), count_in(best),
               strays > threads / 2};
  }
}

struct RangeBinner : BinnerOf<uint32_t, false> {
  uint32_t low, bins;
  __device__ uint32_t operator()(uint32_t value) const { return min(value - low, bins); }
};

struct FavouriteBinner : BinnerOf<uint32_t, false> {
  static constexpr uint32_t bins = 1 << bucket_bits;
  uint32_t favourite;
  __device__ uint32_t operator()(uint32_t value) const {
    return value == favourite ? bins : hash(value, bucket_bits);
  }
};

__global__ void best_of_range(Tally tally, uint32_t low, MethodResult *result) {
  const uint32_t bin = grid_thread();
  if (bin == 0) result->rival_bound = tally.counts[tally.bins];
  keep_best(&result->best, bin < tally.bins ? score_of(low + bin, tally.counts[bin]) : 0);
}

__global__ void score_favourite(Tally tally, uint32_t favourite, MethodResult *result) {
  if (grid_thread() == 0) result->best = score_of(favourite, tally.counts[tally.bins]);
  const uint32_t fullest = warp_best(tally.counts[grid_thread()]);
  if (threadIdx.x % warp_size == 0) atomicMax(&result->rival_bound, fullest);
}

// The scratch space holds the partition's bucket sizes, then the counts, then its sorted tiles.
constexpr size_t bucket_bytes = max_buckets * sizeof(uint32_t);
constexpr size_t count_bytes =
    round_up((max_counted_range + reject_slots) * sizeof(uint32_t), ModeCall::alignment);

template <class Binner>
cudaError_t count(const ModeCall &call, const Binner &binner, Tally &tally) {
  auto *bucket_sizes = reinterpret_cast<uint32_t *>(call.scratch);
  tally = {binner.bins, bucket_sizes + max_buckets, nullptr};
  RETURN_IF_FAILED(call.clear_result());
  RETURN_IF_FAILED(cudaMemsetAsync(tally.counts, 0, tally.slots() * sizeof(uint32_t), call.stream));
  if (fits_shared_table(tally.slots())) {
    return count_in_shared_table({call.values, nullptr, call.size, 1, call.size}, binner, tally,
                                 &call.result->tile_queue, call.stream);
  }
  for (size_t start = 0; start < call.size; start += longest_partitioned_round) {
    const size_t size = std::min(longest_partitioned_round, call.size - start);
    RETURN_IF_FAILED(cudaMemsetAsync(bucket_sizes, 0, bucket_bytes, call.stream));
    RETURN_IF_FAILED(count_by_partition({call.values + start, nullptr, size, 1, size}, binner,
                                        tally, bucket_sizes,
                                        call.scratch + bucket_bytes + count_bytes, call.stream));
  }
  return cudaSuccess;
}

struct IsStray {
  RangeBinner binner;
  __device__ bool operator()(uint32_t value) const { return binner(value) == binner.bins; }
};

}  // namespace

size_t counting_bytes(size_t size) {
  return bucket_bytes + count_bytes + partition_bytes(max_counted_range, size);
}

cudaError_t take_sample(const ModeCall &call, Sample &sample) {
  auto *on_device = reinterpret_cast<Sample *>(call.scratch);
  summarize_sample<<<1, threads, 0, call.stream>>>(call.values, call.size, on_device);
  // Without the padding at its end, which the kernel does not write.
  return call.fetch(sample, on_device, offsetof(Sample, is_misleading) + sizeof(bool));
}

cudaError_t count_range(const ModeCall &call, uint32_t low, uint32_t range, MethodResult &result) {
  Tally tally{};
  RETURN_IF_FAILED(count(call, RangeBinner{{}, low, range}, tally));
  best_of_range<<<ceil_div(range, threads), threads, 0, call.stream>>>(tally, low, call.result);
  return call.fetch(result, call.result);
}

cudaError_t keep_strays(ModeCall &call, uint32_t low, uint32_t range, size_t strays) {
  if (CUB_VERSION < 200800 && call.size > INT32_MAX) return cudaSuccess;  // It counts in int.
  auto *kept = reinterpret_cast<uint32_t *>(call.scratch);
  call.scratch += round_up(strays * sizeof(uint32_t), ModeCall::alignment);
  size_t cub_bytes = call.size + (1 << 20);  // Far more than it uses.
  RETURN_IF_FAILED(cub::DeviceSelect::If(call.scratch, cub_bytes, call.values, kept,
                                         &call.result->rival_bound, call.size,
                                         IsStray{{{}, low, range}}, call.stream));
  call.values = kept;
  call.size = strays;
  return cudaSuccess;
}

cudaError_t count_favourite(const ModeCall &call, uint32_t favourite, MethodResult &result) {
  Tally tally{};
  RETURN_IF_FAILED(count(call, FavouriteBinner{{}, favourite}, tally));
  score_favourite<<<FavouriteBinner::bins / threads, threads, 0, call.stream>>>(tally, favourite,
                                                                                call.result);
  return call.fetch(result, call.result);
}

}  // namespace cudalabs::mode
