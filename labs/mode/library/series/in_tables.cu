// The mode of each of many series that are too long for registers.
//
// A block takes one series at a time, and counts it in a hash table in shared memory
// (partition/block_counter.cuh). The block and its table are only as large as a series needs, so an
// SM works on many short ones at once.
#include <bit>

#include "mode/library/methods.h"
#include "mode/library/partition/block_counter.cuh"

namespace cudalabs::mode {
namespace {

constexpr unsigned most_threads = 1024;
template <class Value>
constexpr unsigned in_flight = 64 / sizeof(Value);

template <class Value, bool MayOverflow, class Key = KeyOf<Value>>
__global__ void __launch_bounds__(most_threads, 1)
    count_series(const __grid_constant__ Source<Value> source, CounterPlan<Key> plan, Key *spare,
                 ValueCounts modes) {
  __shared__ uint32_t seed;
  if (threadIdx.x == 0) seed = clock64();
  __syncthreads();
  BlockCounter counter(plan, seed);
  const size_t length = source.series.size;
  for (size_t series = blockIdx.x; series < source.batch.size; series += gridDim.x) {
    const ptrdiff_t start = source.batch.offset(series);
    if (series + gridDim.x < source.batch.size && threadIdx.x * in_flight<Key> < length &&
        source.series.is_contiguous())
      prefetch_to_l2(
          source.at(source.batch.offset(series + gridDim.x) + threadIdx.x * in_flight<Key>));
    const auto values = [&](const auto &visit) {
      const unsigned lane = threadIdx.x % warp_size;
      for (size_t first = (threadIdx.x - lane) * in_flight<Key> + lane; first < length;
           first += in_flight<Key> * blockDim.x) {
        Batch<Key, in_flight<Key>> batch;
        batch.wanted = (1U << source.load_every(batch.values, start, first, warp_size)) - 1;
        visit(batch);
      }
    };
    BestValue<Value> best(source.ordinals);
    counter.template count<MayOverflow>(
        values, [&](uint32_t /*size*/) { return spare + blockIdx.x * length; }, best);
    with_block_best(best.score(), [&](ScoreOf<Key> score) {
      source.ordinals.write(modes, series, value_in(score), count_in(score));
    });
  }
}

// If the table has room for all that a series can hold, it never overflows, however long the
// probes.
template <class Value>
CounterPlan<KeyOf<Value>> plan_for(const Source<Value> &source, const Thresholds &thresholds) {
  const size_t length = source.series.size;
  const size_t distinct = number_bytes(source.type) == 1 ? std::min<size_t>(length, 256) : length;
  CounterPlan<KeyOf<Value>> plan(distinct, thresholds);
  if (plan.parts == 1) plan.most_probes = UINT32_MAX;
  return plan;
}

}  // namespace

// A plan with several parts has the largest table, so an SM runs one block.
template <class Value>
size_t series_in_tables_bytes(const Source<Value> &source, const Thresholds &thresholds) {
  const size_t blocks = std::min<size_t>(source.batch.size, multiprocessor_count());
  return plan_for(source, thresholds).parts == 1 ? 0
                                                 : array_bytes<Value>(blocks * source.series.size);
}

template <class Value>
cudaError_t series_in_tables(const Source<Value> &source, ValueCounts modes, void *workspace,
                             const Thresholds &thresholds, cudaStream_t stream) {
  const auto plan = plan_for(source, thresholds);
  const size_t for_one_batch = std::bit_ceil(ceil_div(source.series.size, in_flight<Value>));
  const unsigned threads = std::clamp<size_t>(for_one_batch, warp_size, most_threads);
  const size_t blocks = multiprocessor_count() * (plan.parts == 1 ? 4 * most_threads / threads : 1);
  auto *kernel = plan.parts == 1 ? count_series<Value, false> : count_series<Value, true>;
  RETURN_IF_FAILED(allow_shared_bytes(kernel, plan.most_shared_bytes()));
  kernel<<<std::min(blocks, source.batch.size), threads, plan.shared_bytes(), stream>>>(
      source, plan, static_cast<KeyOf<Value> *>(workspace), modes);
  return cudaGetLastError();
}

template size_t series_in_tables_bytes(const Source<int32_t> &, const Thresholds &);
template size_t series_in_tables_bytes(const Source<int64_t> &, const Thresholds &);
template cudaError_t series_in_tables(const Source<int32_t> &, ValueCounts, void *,
                                      const Thresholds &, cudaStream_t);
template cudaError_t series_in_tables(const Source<int64_t> &, ValueCounts, void *,
                                      const Thresholds &, cudaStream_t);

}  // namespace cudalabs::mode
