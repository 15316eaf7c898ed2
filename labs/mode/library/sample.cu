// Takes a sample of the values, and sums it up for the choice of a method.
//
// One block counts 4096 values. Their places are spread evenly over the input, but come from the
// clock. So no input can be made to mislead the sample. Bad luck can cost time, but never changes
// the result.
#include <limits>

#include "common/gpu/early_launch.cuh"
#include "mode/library/block_table.cuh"
#include "mode/library/methods.h"

namespace cudalabs::mode {
namespace {

constexpr unsigned threads = 1024, each = 4, sample_size = threads * each;
// A value that is not hot has well under a hundredth of the input, which one SM can count alone.
constexpr unsigned hot_hits = 8;

// Finds how often each value occurs in the sample. A value's name is its hash of 32 bits. In a
// round, each value that is not yet counted writes its name to an entry of a hash table. Those that
// then find their name there are counted. That takes about four rounds, and is much quicker than
// claiming entries by atomicCAS.
template <class Key>
__device__ void count_hits(const Key (&mine)[each], uint32_t (&hits)[each]) {
  __shared__ uint32_t owners[sample_size], counts[sample_size];
  uint32_t names[each], entries[each];
#pragma unroll
  for (unsigned i = 0; i < each; ++i)
    names[i] = scrambled(mine[i]), hits[i] = owners[threadIdx.x * each + i] = 0;
  __syncthreads();
  for (uint32_t multiplier = 0x9e3779b1;; multiplier = scrambled(multiplier) | 1) {
#pragma unroll
    for (unsigned i = 0; i < each; ++i) {
      counts[threadIdx.x * each + i] = 0;
      entries[i] = __umulhi(names[i] * multiplier, sample_size);
      // Looking first keeps the copies of a popular value from taking turns.
      if (hits[i] == 0 && load_relaxed_shared(&owners[entries[i]]) != names[i])
        atomicExch(&owners[entries[i]], names[i]);
    }
    __syncthreads();
    bool has_won[each], has_more = false;
#pragma unroll
    for (unsigned i = 0; i < each; ++i) {
      has_won[i] = hits[i] == 0 && owners[entries[i]] == names[i];
      if (has_won[i]) atomicAdd(&counts[entries[i]], 1);
    }
    __syncthreads();
#pragma unroll
    for (unsigned i = 0; i < each; ++i) {
      if (has_won[i]) hits[i] = counts[entries[i]];
      has_more |= hits[i] == 0;
    }
    if (__syncthreads_or(has_more) == 0) return;
  }
}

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
  __shared__ uint32_t best;  // A value's hits, and in the low bits its number in the sample.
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

  Value low = mine[0], high = mine[0];
#pragma unroll
  for (const Value value : mine) low = min(low, value), high = max(high, value);
  low = ~warp_best(~low);
  high = warp_best(high);
  if (threadIdx.x % warp_size == 0) {
    atomicMin(&least, low);
    atomicMax(&greatest, high);
  }
  uint32_t hits[each], score = 0, once = 0, twice = 0;
  count_hits(mine, hits);
#pragma unroll
  for (unsigned i = 0; i < each; ++i) {
    score = max(score, hits[i] * sample_size + threadIdx.x * each + i);
    once += hits[i] == 1 ? 1 : 0;
    twice += hits[i] == 2 ? 1 : 0;
  }
  score = warp_best(score), once = warp_sum(once), twice = warp_sum(twice);
  if (threadIdx.x % warp_size == 0)
    atomicMax(&best, score), atomicAdd(&singletons, once), atomicAdd(&doubletons, twice);
  enter_hot_values(mine, hits, seed | 1, hot);
  header->hot.values[threadIdx.x] = hot[threadIdx.x];
  header->hot.counts[threadIdx.x] = 0;

  const auto count = [](bool is_so) -> unsigned { return __syncthreads_count(is_so); };
  const auto sixteenth = static_cast<Value>((static_cast<Key>(greatest) - least) / 16);
  const Value first = mine[0], later = loaded[each];
  const bool rises = count(later > first) != 0, falls = count(later < first) != 0;
  const bool thin_below = count(first <= least + sixteenth) < threads / 64;
  const bool thin_above = count(first >= greatest - sixteenth) < threads / 64;
  if (threadIdx.x != best % sample_size / each) return;
  const Value favourite = pick(mine, best % each);
  const uint32_t most_hits = best / sample_size;
  header->result = {};
  header->sample = {least,          greatest, favourite, most_hits,  singletons,
                    doubletons / 2, rises,    falls,     thin_below, thin_above};
  header->hot.multiplier = seed | 1;
  header->hot.are_any = most_hits >= hot_hits;
}

}  // namespace

template <class Value>
cudaError_t take_sample(const ModeCall<Value> &call) {
  summarize_sample<<<1, threads, 0, call.stream>>>(call.source, call.header);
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
