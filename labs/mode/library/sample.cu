// Takes a sample of the values, and sums it up for the choice of a method.
//
// One block counts 4096 values in a hash table. Their places are spread evenly over the input, but
// come from the clock. So no input can be made to mislead the sample. Bad luck can cost time, but
// never changes the result.
#include <limits>

#include "common/gpu/early_launch.cuh"
#include "mode/library/block_table.cuh"
#include "mode/library/methods.h"

namespace cudalabs::mode {
namespace {

constexpr unsigned threads = 1024, each = 4, sample_size = threads * each;
constexpr unsigned table_entries = sample_size * 3 / 2;
// A value that is not hot has well under a hundredth of the input, which one SM can count alone.
constexpr unsigned hot_hits = 8;

// The most popular values go first, in case three need the same pair of entries.
template <class Key>
__device__ void enter_hot_values(const Key (&mine)[each], const uint32_t (&hits)[each],
                                 uint32_t multiplier, Key *entries) {
  for (const unsigned least : {8 * hot_hits, hot_hits}) {
#pragma unroll
    for (unsigned i = 0; i < each; ++i) {
      if (hits[i] < least || mine[i] == 0) continue;
      Key *pair =
          entries + 2 * (scrambled(mine[i], multiplier) >> (32 - HotValues<Key>::pair_bits));
      if (!holds_or_claims(pair, mine[i])) holds_or_claims(pair + 1, mine[i]);
    }
    __syncthreads();
  }
}

template <class Value>
__global__ void __launch_bounds__(threads)
    summarize_sample(const __grid_constant__ Source<Value> source,
                     typename ModeCall<Value>::Header *header) {
  using Key = KeyOf<Value>;
  using Atomic = std::conditional_t<is_int64<Value>, long long, int>;
  __shared__ Key hot[HotValues<Key>::entries];
  __shared__ Atomic least, greatest;
  __shared__ uint32_t seed, singletons, doubletons;
  __shared__ Score best;
  static_assert(HotValues<Key>::entries == threads);
  let_next_kernel_start();
  if (threadIdx.x == 0) {
    seed = scrambled(static_cast<uint32_t>(clock64()) + 1);
    least = std::numeric_limits<Value>::max();
    greatest = std::numeric_limits<Value>::min();
    best = singletons = doubletons = 0;
  }
  hot[threadIdx.x] = 0;
  __syncthreads();

  // One more value lies after the first. For some threads it is the very next, and for others it is
  // far off.
  const auto place = [&](unsigned i) {
    const unsigned number = threadIdx.x * each + i % each;
    const size_t own =
        (number * source.size() + __umulhi(scrambled(seed + number), source.size())) / sample_size;
    return i < each ? own : min(own + (size_t{1} << threadIdx.x % warp_size), source.size() - 1);
  };
  Key loaded[each + 1];
  source.load(loaded, each + 1, [&](unsigned i) { return source.series.offset(place(i)); });
  const auto &mine = reinterpret_cast<const Key(&)[each]>(loaded);

  // A hash of 32 bits stands in for each value, so that the table fits on any GPU.
  const BlockTable<uint32_t> table(table_entries, UINT32_MAX, seed);
  __syncthreads();
  uint32_t hits[each];
  Value low = mine[0], high = mine[0];
#pragma unroll
  for (unsigned i = 0; i < each; ++i) {
    hits[i] = table.add(scrambled(mine[i]));
    low = min(low, static_cast<Value>(mine[i]));
    high = max(high, static_cast<Value>(mine[i]));
  }
  low = ~warp_best(~low);
  high = warp_best(high);
  if (threadIdx.x % warp_size == 0) {
    atomicMin(&least, low);
    atomicMax(&greatest, high);
  }
  __syncthreads();
  Score score = 0;  // A value's number in the sample stands in for the value.
#pragma unroll
  for (unsigned i = 0; i < each; ++i) {
    hits[i] = table.count(hits[i]);
    score = max(score, score_of(threadIdx.x * each + i, hits[i]));
    if (hits[i] <= 2) atomicAdd(hits[i] == 1 ? &singletons : &doubletons, 1);
  }
  score = warp_best(score);
  if (threadIdx.x % warp_size == 0) atomicMax(&best, score);
  enter_hot_values(mine, hits, seed | 1, hot);
  header->hot.values[threadIdx.x] = hot[threadIdx.x];
  header->hot.counts[threadIdx.x] = 0;

  const auto count = [](bool is_so) -> unsigned { return __syncthreads_count(is_so); };
  const auto sixteenth = static_cast<Value>((static_cast<Key>(greatest) - least) / 16);
  const Value first = mine[0], later = loaded[each];
  const bool rises = count(later > first) != 0, falls = count(later < first) != 0;
  const bool thin_below = count(first <= least + sixteenth) < threads / 64;
  const bool thin_above = count(first >= greatest - sixteenth) < threads / 64;
  if (threadIdx.x != value_in(best) / each) return;
  Value favourite = 0;
  for (unsigned i = 0; i < each; ++i) favourite = i == value_in(best) % each ? mine[i] : favourite;
  header->result = {};
  header->sample = {least,          greatest, favourite, count_in(best), singletons,
                    doubletons / 2, rises,    falls,     thin_below,     thin_above};
  header->hot.multiplier = seed | 1;
  header->hot.are_any = count_in(best) >= hot_hits;
}

}  // namespace

template <class Value>
cudaError_t take_sample(const ModeCall<Value> &call) {
  const size_t bytes = BlockTable<uint32_t>::bytes(table_entries);
  RETURN_IF_FAILED(allow_shared_bytes(summarize_sample<Value>, bytes));
  summarize_sample<<<1, threads, bytes, call.stream>>>(call.source, call.header);
  return cudaGetLastError();
}

template <class Value>
cudaError_t fetch_sample(const ModeCall<Value> &call, SampleSummary &sample) {
  return fetch(&sample, &call.header->sample, sizeof sample, call.stream);
}

template cudaError_t take_sample(const ModeCall<int32_t> &);
template cudaError_t take_sample(const ModeCall<int64_t> &);
template cudaError_t fetch_sample(const ModeCall<int32_t> &, SampleSummary &);
template cudaError_t fetch_sample(const ModeCall<int64_t> &, SampleSummary &);

}  // namespace cudalabs::mode
