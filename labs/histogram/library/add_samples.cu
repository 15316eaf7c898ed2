// A warp takes a batch of samples at a time, and each block sums in shared memory.
//
// The types are chosen once a batch, so one array's loads cannot overlap the work on another.
// Instead, the warp has the L2 cache fetch its next batch meanwhile.
#include "histogram/library/add_samples.cuh"

#include "common/gpu/counting/shared_table.cuh"
#include "histogram/library/sum_table.cuh"

namespace cudalabs::histogram {
namespace {

// With any more threads, there would be too few registers for each.
constexpr unsigned threads = 896, lane_samples = 8, batch_samples = warp_size * lane_samples;
constexpr size_t round_samples = size_t{1} << 31;  // No count of 32 bits wraps in one launch.

// One lane's part of a batch: every 32nd sample, so that the loads coalesce.
struct Batch {
  size_t first;
  uint32_t left;  // The samples from `first` to the end of the round.
  uint32_t stride;

  __device__ bool has(unsigned i) const { return i * warp_size < left; }

  template <class Wide>
  __device__ void load(Numbers numbers, Wide (&wide)[lane_samples]) const {
    with_numbers(numbers, [&]<class T>(const T *array) {
      if constexpr (widens_to<T, Wide>) {
        __builtin_assume(__isGlobal(array));
        T narrow[lane_samples];
#pragma unroll
        for (unsigned i = 0; i < lane_samples; ++i)
          narrow[i] = has(i) ? array[first + i * warp_size] : T{};
        const uint32_t ahead = stride + threadIdx.x % warp_size * (lane_samples - 1);
        if (ahead < left) asm volatile("prefetch.global.L2 [%0];" ::"l"(array + first + ahead));
#pragma unroll
        for (unsigned i = 0; i < lane_samples; ++i) wide[i] = narrow[i];  // NOLINT(*-char-misuse)
      }
    });
  }
};

__device__ uint32_t greatest_of(const uint32_t (&slots)[lane_samples]) {
  uint32_t greatest = 0;
#pragma unroll
  for (const uint32_t slot : slots) greatest = max(greatest, slot);
  return greatest;
}

// Out of line, since it is long and rare.
template <class Key>
__device__ __noinline__ uint32_t exact_bin(const Scale &scale, Key key) {
  uint32_t bin = 0;
  scale.with_rule([&]<class Own>(Own, const auto &rule) {
    if constexpr (std::is_same_v<Own, Key>) bin = rule.bin(key);
  });
  return bin;
}

__device__ void find_bins(const Scale &scale, const Batch &batch, uint32_t (&bins)[lane_samples]) {
  scale.with_rule([&]<class Key>(Key, const auto &rule) {
    Key keys[lane_samples] = {};
    batch.load(scale.samples, keys);
#pragma unroll
    for (unsigned i = 0; i < lane_samples; ++i) bins[i] = rule.guess(keys[i]);
    if (greatest_of(bins) != unsure) return;
#pragma unroll
    for (unsigned i = 0; i < lane_samples; ++i) {
      if (bins[i] == unsure) bins[i] = exact_bin(scale, keys[i]);
    }
  });
}

// A place past the end of the round gets a slot that is neither a bin nor a reject.
__device__ void find_slots(const Scales &scales, const Batch &batch,
                           uint32_t (&slots)[lane_samples]) {
#pragma unroll 1  // The rules' code is there only once.
  for (uint32_t side = 0; side < scales.count; ++side) {
    uint32_t bins[lane_samples];
    find_bins(scales.of[side], batch, bins);
    if (side == 0) {
      memcpy(slots, bins, sizeof bins);
    } else {
#pragma unroll
      for (unsigned i = 0; i < lane_samples; ++i) slots[i] = scales.joint_slot(bins[i], slots[i]);
    }
  }
  if (batch.has(lane_samples - 1)) return;
#pragma unroll
  for (unsigned i = 0; i < lane_samples; ++i) slots[i] = batch.has(i) ? slots[i] : UINT32_MAX;
}

// A whole warp calls this.
__device__ void add_rejects(uint64_t *total, uint32_t count) {
  for (int step = 1; step < int{warp_size}; step *= 2)
    count += __shfl_xor_sync(all_lanes, count, step);
  if (threadIdx.x % warp_size == 0 && count != 0) atomic_add(total, count);
}

constexpr size_t scales_bytes = round_up(sizeof(Scales), sizeof(uint4));

// Shared memory holds the scales, the sums, and `edge_bytes` of the edges' tables: all or none.
template <class Sum>
__global__ void __launch_bounds__(threads, 1)
    add_round(Scales given, Numbers weights, size_t start, uint32_t size, SumTable<Sum> table,
              uint32_t edge_bytes, Rejected *rejected) {
  extern __shared__ uint4 shared_memory[];
  auto &scales = *reinterpret_cast<Scales *>(shared_memory);
  uint4 *sums = &shared_memory[scales_bytes / sizeof(uint4)];
  uint4 *edges = &sums[table.bytes() / sizeof(uint4)];
  for (uint4 *at = sums + threadIdx.x; at < edges; at += threads) *at = uint4{};
  for (uint32_t i = threadIdx.x; i < edge_bytes / sizeof(uint4); i += threads)
    edges[i] = static_cast<const uint4 *>(given.of[0].table)[i];
  if (threadIdx.x == 0) {
    scales = given;
    if (edge_bytes != 0) scales.put_tables_at(edges);
  }
  table.lay_out(sums);
  __syncthreads();

  uint32_t out_of_range = 0, not_a_number = 0;
  const uint32_t stride = grid_size() * lane_samples;
  for (uint32_t at = grid_thread() / warp_size * batch_samples + threadIdx.x % warp_size; at < size;
       at += stride) {
    const Batch batch{start + at, size - at, stride};
    uint32_t slots[lane_samples] = {};
    find_slots(scales, batch, slots);
    Sum weight[lane_samples];
#pragma unroll
    for (Sum &one : weight) one = 1;
    if constexpr (sizeof(Sum) == 8) batch.load(weights, weight);
    table.add(slots, weight);
    if (greatest_of(slots) < given.bins) continue;
#pragma unroll
    for (const uint32_t slot : slots) {
      out_of_range += slot == given.bins;
      not_a_number += slot == given.bins + 1;
    }
  }
  __syncthreads();
  table.finish();
  if (rejected == nullptr) return;
  add_rejects(&rejected->out_of_range, out_of_range);
  add_rejects(&rejected->not_a_number, not_a_number);
}

template <class Sum>
cudaError_t add_rounds(const Scales &scales, const Arrays &arrays, void *totals, Rejected *rejected,
                       cudaStream_t stream) {
  using Table = SumTable<Sum>;
  const size_t limit = table_limit_words() * sizeof(uint32_t), room = limit - scales_bytes;
  const bool edges_fit = Table::least_bytes(scales.bins, room) + scales.table_bytes() <= room;
  const size_t edge_bytes = edges_fit ? scales.table_bytes() : 0;
  const Table table(static_cast<typename Table::Total *>(totals), scales.bins, room - edge_bytes);
  RETURN_IF_FAILED(allow_shared_bytes(add_round<Sum>, limit));
  for (size_t start = 0; start < arrays.size; start += round_samples) {
    const size_t size = std::min(arrays.size - start, round_samples);
    const unsigned blocks =
        std::min<size_t>(ceil_div(size, size_t{threads} * lane_samples), multiprocessor_count());
    add_round<<<blocks, threads, scales_bytes + table.bytes() + edge_bytes, stream>>>(
        scales, arrays.weights.value_or(Numbers()), start, size, table, edge_bytes, rejected);
  }
  return cudaGetLastError();
}

}  // namespace

cudaError_t add_samples(const Scales &scales, const Arrays &arrays, const Totals &totals,
                        cudaStream_t stream) {
  if (totals.counts != nullptr)
    return add_rounds<uint32_t>(scales, arrays, totals.counts, totals.rejected, stream);
  if (totals.integer_sums != nullptr)
    return add_rounds<uint64_t>(scales, arrays, totals.integer_sums, totals.rejected, stream);
  return add_rounds<double>(scales, arrays, totals.real_sums, totals.rejected, stream);
}

}  // namespace cudalabs::histogram
