#include "mode/library/sample.cuh"

#include <limits>

#include "mode/library/hash.cuh"

namespace cudalabs::mode {
namespace {

constexpr unsigned threads = 1024;
constexpr unsigned each = sample_size / threads;
constexpr unsigned bits = 12;

// Each value is counted in two small tables. It seldom collides with a popular one in both.
template <class Value>
__global__ void __launch_bounds__(threads)
    summarize_sample(const Value *values, size_t size, Sample *sample) {
  using Key = KeyOf<Value>;
  using Atomic = std::conditional_t<is_int64<Value>, long long, int>;
  __shared__ uint32_t hits[2][1 << bits];
  __shared__ Atomic least, greatest;
  __shared__ uint32_t singletons;
  __shared__ Score best;
  Value mine[each];
  for (unsigned i = 0; i < each; ++i)
    mine[i] = values[sample_place(i * threads + threadIdx.x, size)];
  const auto chance = static_cast<uint32_t>(clock64());
  const size_t place = sample_place(scrambled(chance + (threadIdx.x << 20)), size);
  const Value probe = values[place];
  // The later value is the very next for some threads, and far off for others.
  const Value later = values[min(place + (size_t{1} << threadIdx.x % warp_size), size - 1)];
  for (unsigned i = threadIdx.x; i < 1 << bits; i += threads) hits[0][i] = hits[1][i] = 0;
  if (threadIdx.x == 0) {
    least = std::numeric_limits<Value>::max();
    greatest = std::numeric_limits<Value>::min();
    best = singletons = 0;
  }
  __syncthreads();

  const auto first = [&](Key value) { return &hits[0][scrambled(value) >> (32 - bits)]; };
  const auto second = [&](Key value) {
    return &hits[1][scrambled(value, 0xc2b2ae35) >> (32 - bits)];
  };
  Value low = mine[0], high = mine[0];
  for (const Value value : mine) {
    atomicAdd(first(value), 1);
    atomicAdd(second(value), 1);
    low = min(low, value);
    high = max(high, value);
  }
  low = ~warp_best(~low);
  high = warp_best(high);
  if (threadIdx.x % warp_size == 0) {
    atomicMin(&least, low);
    atomicMax(&greatest, high);
  }
  __syncthreads();
  Score score = 0;  // Of a value's number in the sample.
  for (unsigned i = 0; i < each; ++i) {
    const uint32_t count = min(*first(mine[i]), *second(mine[i]));
    score = max(score, score_of(threadIdx.x * each + i, count));
    if (count == 1) atomicAdd(&singletons, 1);
  }
  score = warp_best(score);
  if (threadIdx.x % warp_size == 0) atomicMax(&best, score);

  const auto count = [](bool is_so) -> unsigned { return __syncthreads_count(is_so); };
  const auto sixteenth = static_cast<Value>((static_cast<Key>(greatest) - least) / 16);
  const bool rises = count(later > probe) != 0, falls = count(later < probe) != 0;
  const bool thin_below = count(mine[0] <= least + sixteenth) < threads / 64;
  const bool thin_above = count(mine[0] >= greatest - sixteenth) < threads / 64;
  const bool is_misleading = count(probe < least || probe > greatest) > threads / 2;
  if (threadIdx.x != value_in(best) / each) return;
  Value favourite = 0;
  for (unsigned i = 0; i < each; ++i) favourite = i == value_in(best) % each ? mine[i] : favourite;
  *sample = {least, greatest, favourite,  count_in(best), singletons,
             rises, falls,    thin_below, thin_above,     is_misleading};
}

}  // namespace

template <class Value>
cudaError_t take_sample(const ModeCall<Value> &call, Sample &sample) {
  auto *on_device = reinterpret_cast<Sample *>(call.scratch);
  summarize_sample<<<1, threads, 0, call.stream>>>(call.signed_values(), call.size, on_device);
  // Without the padding at its end, which the kernel does not write.
  return call.fetch(sample, on_device, offsetof(Sample, is_misleading) + sizeof(bool));
}

template cudaError_t take_sample(const ModeCall<int32_t> &, Sample &);
template cudaError_t take_sample(const ModeCall<int64_t> &, Sample &);

}  // namespace cudalabs::mode
