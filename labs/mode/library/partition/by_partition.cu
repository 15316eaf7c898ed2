// Counts any values, however many are distinct, by a hash partition.
//
// One kernel sorts each tile into buckets by hash (buckets.cuh). All copies of a value are then in
// one bucket. In a second kernel, a block takes one bucket at a time, and counts it in a hash table
// in shared memory (block_counter.cuh).
//
// A radix sort moves every value once for each of its bytes. This moves it once, or twice if more
// than about ten million distinct values repeat. The hash functions come from the clock, so no
// input can be made to collide.
#include "mode/library/methods.h"
#include "mode/library/partition/block_counter.cuh"
#include "mode/library/partition/buckets.cuh"

namespace cudalabs::mode {
namespace {

constexpr unsigned threads = 1024;
constexpr unsigned most_blocks = 1024;

// The whole block calls this. It calls `work` with each bucket that the block draws from the queue,
// until that returns false. A block's first bucket needs no ticket.
template <class Work>
__device__ void for_each_bucket(uint32_t buckets, uint32_t *queue, const Work &work) {
  __shared__ uint32_t next;
  for (uint32_t bucket = blockIdx.x; bucket < buckets; bucket = next) {
    const uint32_t ticket = threadIdx.x == 0 ? atomicAdd(queue, 1) : 0;
    if (!work(bucket)) return;
    if (threadIdx.x == 0) next = gridDim.x + ticket;
    __syncthreads();
  }
}

// The result's `listed` counts the part of `spare` that is taken.
template <class Value, class Key = KeyOf<Value>>
__global__ void __launch_bounds__(threads, 1)
    score_buckets(Buckets<Key> buckets, CounterPlan<Key> plan,
                  typename ModeCall<Value>::Header *header, Key *spare, ScoreOf<Key> *of_blocks,
                  Ordinals<Value> ordinals, ValueCounts mode) {
  wait_for_last_kernel();
  MethodResult &result = header->result;
  BlockCounter counter(plan, header->hot.multiplier,
                       /*sieves_first=*/header->sample.looks_distinct());
  BestValue<Value> best(ordinals);
  if (blockIdx.x == 0)
    best.consider(header->hot.values[threadIdx.x], header->hot.counts[threadIdx.x]);
  for_each_bucket(buckets.count, &result.tile_queue, [&](uint32_t bucket) {
    counter.count([&](const auto &visit) { buckets.for_each_in(bucket, visit); },
                  [&](uint32_t size) { return spare + atomicAdd(&result.listed, size); }, best);
    return true;
  });
  with_grid_best(best.score(), of_blocks, &result.finished, [&](ScoreOf<Key> score) {
    ordinals.write(mode, 0, value_in(score), count_in(score));
  });
}

template <class Key>
__global__ void __launch_bounds__(threads, 1)
    list_buckets(Buckets<Key> buckets, CounterPlan<Key> plan, const HotValues<Key> *hot,
                 MethodResult *result, Key *values, uint32_t *counts) {
  __shared__ uint32_t start;
  wait_for_last_kernel();
  const BlockCounter counter(plan, hot->multiplier);
  uint32_t place = 0;
  const auto list = [&](Key value, uint32_t count) {
    values[place] = value;
    counts[place++] = count;
  };
  const auto reserve = [&](uint32_t entries) {
    uint32_t total = 0;
    place = sum_in_lower_threads(entries, total);
    if (threadIdx.x == 0) start = atomicAdd(&result->listed, total);
    __syncthreads();
    place += start;
  };
  if (blockIdx.x == 0) {
    const uint32_t count = hot->counts[threadIdx.x];
    reserve(count != 0 ? 1 : 0);
    if (count != 0) list(hot->values[threadIdx.x], count);
  }
  for_each_bucket(buckets.count, &result->tile_queue, [&](uint32_t bucket) {
    if (!counter.fill([&](const auto &visit) { buckets.for_each_in(bucket, visit); },
                      plan.repeats_much))
      return give_up(result), false;
    uint32_t entries = 0;
    counter.table.for_each([&](Key, uint32_t) { ++entries; });
    reserve(entries);
    counter.table.for_each(list);
    counter.clear();
    return true;
  });
}

// Launches the first kernel, and plans the second.
template <class Value>
class Partition {
 public:
  using Key = KeyOf<Value>;

  Partition(ModeCall<Value> &call, size_t distinct)
      : buckets(call.size, buckets_for(call, distinct), call.scratch),
        plan(ceil_div(call.size, buckets.count), call.thresholds),
        call_(call) {
    call.note(Method::partition);
    plan.repeats_much = distinct < call.size / 8;
  }

  template <class Kernel, class... Arguments>
  cudaError_t run(Kernel *second, const Arguments &...arguments) const {
    const size_t tile_bytes = buckets.tile_size * sizeof(Key);
    RETURN_IF_FAILED(allow_shared_bytes(sort_by_hash<Value>, tile_bytes));
    RETURN_IF_FAILED(allow_shared_bytes(second, plan.most_shared_bytes()));
    RETURN_IF_FAILED(launch_early(sort_by_hash<Value>, buckets.tiles,
                                  buckets.tile_size / thread_values<Key>, tile_bytes, call_.stream,
                                  call_.source, &call_.header->hot, buckets));
    const unsigned blocks = std::min({buckets.count, multiprocessor_count(), most_blocks});
    return launch_early(second, blocks, threads, plan.shared_bytes(), call_.stream, buckets, plan,
                        arguments...);
  }

  Buckets<Key> buckets;
  CounterPlan<Key> plan;

 private:
  // Fewer buckets have longer runs. But each should fill only half a table, and there must be
  // enough for the SMs to end together.
  static uint32_t buckets_for(const ModeCall<Value> &call, size_t distinct) {
    const size_t half_table = CounterPlan<Key>::most_entries(call.thresholds) / 2;
    const size_t sms = multiprocessor_count();
    const size_t wanted = std::max(ceil_div(std::min(distinct, call.size), half_table),
                                   std::min(ceil_div(call.size, half_table), 2 * sms));
    const size_t wave = std::min<size_t>({sms, most_buckets, ceil_div(call.size, 1024)});
    return std::min<size_t>(
        {round_up(wanted, wave), most_buckets / wave * wave, call.thresholds.buckets});
  }

  const ModeCall<Value> &call_;
};

constexpr size_t scores_bytes = most_blocks * sizeof(WideScore);

}  // namespace

// The scratch space holds the buckets, the blocks' scores, and a spare array.
template <class Value>
size_t partition_bytes(size_t size) {
  return Buckets<KeyOf<Value>>(size, most_buckets).bytes() + scores_bytes +
         array_bytes<Value>(size);
}

template <class Value>
cudaError_t by_partition(ModeCall<Value> &call, size_t distinct) {
  using Key = KeyOf<Value>;
  const Partition partition(call, distinct);
  std::byte *scores = call.scratch + partition.buckets.bytes();
  return partition.run(score_buckets<Value>, call.header,
                       reinterpret_cast<Key *>(scores + scores_bytes),
                       reinterpret_cast<ScoreOf<Key> *>(scores), call.source.ordinals, call.mode);
}

size_t most_listed_by_partition() {
  return most_buckets * (CounterPlan<uint32_t>::most_entries() + size_t{1}) +
         HotValues<uint32_t>::entries;
}

template <class Value>
cudaError_t list_by_partition(ModeCall<Value> &call, size_t distinct, Value *values,
                              uint32_t *counts, MethodResult &result) {
  using Key = KeyOf<Value>;
  RETURN_IF_FAILED(Partition(call, distinct)
                       .run(list_buckets<Key>, &call.header->hot, call.result,
                            reinterpret_cast<Key *>(values), counts));
  return call.fetch_result(result);
}

template size_t partition_bytes<int32_t>(size_t);
template size_t partition_bytes<int64_t>(size_t);
template cudaError_t by_partition(ModeCall<int32_t> &, size_t);
template cudaError_t by_partition(ModeCall<int64_t> &, size_t);
template cudaError_t list_by_partition(ModeCall<int32_t> &, size_t, int32_t *, uint32_t *,
                                       MethodResult &);
template cudaError_t list_by_partition(ModeCall<int64_t> &, size_t, int64_t *, uint32_t *,
                                       MethodResult &);

}  // namespace cudalabs::mode
