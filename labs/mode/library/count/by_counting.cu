// Finds the mode with a histogram: of a range of values, or of one favourite and buckets of the
// rest.
//
// The counting is done by the shared kernels of common/gpu/counting/, with the binners below. If
// the counters fit in shared memory, each block counts in a private copy, and the input is read
// once. A wider range is partitioned first. A small kernel then searches the counters for the best
// score.
#include "common/gpu/counting/partition.cuh"
#include "common/gpu/counting/patterns.cuh"
#include "common/gpu/counting/shared_table.cuh"
#include "mode/library/hash.h"
#include "mode/library/methods.h"
#include "mode/library/scores.cuh"

namespace cudalabs::mode {
namespace {

constexpr unsigned threads = 1024;
constexpr unsigned bucket_bits = 14;

// The favourite goes to the extra counter after the buckets.
template <class Key>
struct FavouriteBinner : BinnerOf<Key, false> {
  static constexpr uint32_t bins = 1 << bucket_bits;
  Key favourite;
  __device__ uint32_t operator()(Key value) const {
    return value == favourite ? bins : scrambled(value) >> (32 - bucket_bits);
  }
};

__global__ void best_of_range(Tally tally, uint32_t low, MethodResult *result) {
  if (grid_thread() == 0) result->rival_bound = tally.counts[tally.bins];
  Score score = 0;
#pragma unroll 4
  for (uint32_t bin = grid_thread(); bin < tally.bins; bin += grid_size())
    score = max(score, score_of(low + bin, tally.counts[bin]));
  keep_block_best(&result->best, score);
}

__global__ void score_favourite(Tally tally, uint32_t favourite, MethodResult *result) {
  if (grid_thread() == 0) result->best = score_of(favourite, tally.counts[tally.bins]);
  const uint32_t fullest = warp_best(tally.counts[grid_thread()]);
  if (threadIdx.x % warp_size == 0) atomicMax(&result->rival_bound, fullest);
}

// Adds each bit pattern's count to the counter of its ordinal.
__global__ void order_patterns(const uint32_t *patterns, Ordinals<int32_t> ordinals,
                               uint32_t *counts) {
  const int32_t ordinal = ordinals.of(grid_thread());
  if (patterns[grid_thread()] != 0 && !ordinals.is_omitted(ordinal))
    atomicAdd(&counts[ordinal - ordinals.least()], patterns[grid_thread()]);
}

template <class Value>
Tally tally_of(const ModeCall<Value> &call, uint32_t bins) {
  return {bins, reinterpret_cast<uint32_t *>(call.scratch)};
}

// The call's result must be clear.
template <class Value, class Binner>
cudaError_t count(const ModeCall<Value> &call, const Binner &binner) {
  const Tally tally = tally_of(call, binner.bins);
  const SampleRows values = *as_rows(call.source);
  if constexpr (std::is_same_v<Binner, RangeBinner<KeyOf<Value>>>) {
    if (!counts_in_one_pass(binner.bins))
      return count_by_partition(values, binner, tally, call.stream);
  }
  RETURN_IF_FAILED(cudaMemsetAsync(tally.counts, 0, tally.bytes(), call.stream));
  return count_in_shared_table(values, binner, tally, &call.result->tile_queue, call.stream);
}

}  // namespace

bool counts_in_one_pass(int64_t range) {
  return range < 1 << 20 && fits_shared_table(range + reject_slots);
}

size_t counting_bytes(size_t size) { return PartitionLayout(max_counted_range(size), size).bytes; }

template <class Value>
bool can_count(const Source<Value> &source) {
  const std::optional<SampleRows> rows = as_rows(source);
  return is_integer(source.type) && !source.is_narrow() && rows &&
         has_long_rows(*rows, source.type);
}

// An ordinal differs from its integer's bits by a constant, so the binner needs no ordinals.
template <class Value>
cudaError_t count_range(ModeCall<Value> &call, CountedRange<Value> range) {
  call.note(counts_in_one_pass(range.size) ? Method::range : Method::wide_range);
  RETURN_IF_FAILED(call.clear_result(range.low));
  return count(call,
               RangeBinner<KeyOf<Value>>{{}, call.source.ordinals.bits_of(range.low), range.size});
}

cudaError_t count_narrow(ModeCall<int32_t> &call, CountedRange<int32_t> &range) {
  call.note(Method::range);
  range = {call.source.ordinals.least(), patterns_of(call.source.type)};
  const Tally tally = tally_of(call, range.size);
  auto *patterns = reinterpret_cast<uint32_t *>(call.scratch + narrow_counting_bytes / 2);
  RETURN_IF_FAILED(call.clear_result(range.low));
  RETURN_IF_FAILED(cudaMemsetAsync(tally.counts, 0, tally.bytes(), call.stream));
  RETURN_IF_FAILED(count_patterns(call.source, patterns, call.stream));
  order_patterns<<<range.size / 256, 256, 0, call.stream>>>(patterns, call.source.ordinals,
                                                            tally.counts);
  return cudaGetLastError();
}

template <class Value>
cudaError_t score_range(const ModeCall<Value> &call, CountedRange<Value> range) {
  const unsigned blocks = std::min<size_t>(ceil_div(range.size, threads), resident_blocks(threads));
  best_of_range<<<blocks, threads, 0, call.stream>>>(tally_of(call, range.size),
                                                     call.code_of(range.low), call.result);
  return cudaGetLastError();
}

template <class Value>
cudaError_t count_favourite(ModeCall<Value> &call, Value favourite, MethodResult &result) {
  call.note(Method::favourite);
  const FavouriteBinner<KeyOf<Value>> binner{{}, call.source.ordinals.bits_of(favourite)};
  RETURN_IF_FAILED(call.clear_result(favourite));
  RETURN_IF_FAILED(count(call, binner));
  score_favourite<<<binner.bins / threads, threads, 0, call.stream>>>(
      tally_of(call, binner.bins), call.code_of(favourite), call.result);
  return call.fetch_result(result);
}

template bool can_count(const Source<int32_t> &);
template bool can_count(const Source<int64_t> &);
template cudaError_t count_range(ModeCall<int32_t> &, CountedRange<int32_t>);
template cudaError_t count_range(ModeCall<int64_t> &, CountedRange<int64_t>);
template cudaError_t score_range(const ModeCall<int32_t> &, CountedRange<int32_t>);
template cudaError_t score_range(const ModeCall<int64_t> &, CountedRange<int64_t>);
template cudaError_t count_favourite(ModeCall<int32_t> &, int32_t, MethodResult &);
template cudaError_t count_favourite(ModeCall<int64_t> &, int64_t, MethodResult &);

}  // namespace cudalabs::mode
