// The general kernel: samples of any type and layout, with weights and given edges.
//
// Each SM runs one block, which keeps its sums in shared memory (sum_table.cuh). It works on a
// group of series at a time, and gives each a team of threads. A single series gets the whole
// block. In a grid-stride loop, each thread then takes a batch of 8 samples at a time.
//
// The kernel branches on the arrays' types once per batch, so that cost is spread over 8 samples in
// each lane. Those branches keep the loads of one array from overlapping the work on another. To
// hide the latency anyway, a warp prefetches its next batch into the L2 cache.
#include "common/gpu/counting/patterns.cuh"
#include "histogram/library/gpu/methods.h"
#include "histogram/library/gpu/sum_table.cuh"
#include "histogram/library/gpu/teams.cuh"

namespace cudalabs::histogram {
namespace {

// The kernel has two forms. The one for arrays without gaps needs fewer registers, so a block can
// have more threads.
constexpr unsigned threads_for(bool has_gaps) { return has_gaps ? 640 : 768; }

__device__ uint32_t greatest_of(const uint32_t (&slots)[lane_samples]) {
  uint32_t greatest = 0;
#pragma unroll
  for (const uint32_t slot : slots) greatest = max(greatest, slot);
  return greatest;
}

// The slow path, for when a rule's guess is unsure. It is not inlined, because it is long and rare.
template <class Key>
__device__ __noinline__ uint32_t exact_bin(const Scale &scale, Key key) {
  uint32_t bin = 0;
  scale.with_rule([&]<class Own>(Own, const auto &rule) {
    if constexpr (std::is_same_v<Own, Key>) bin = rule.bin(key);
  });
  return bin;
}

__device__ void find_bins(const Scale &scale, const View &view, const auto &batch,
                          uint32_t (&bins)[lane_samples]) {
  scale.with_rule([&]<class Key>(Key, const auto &rule) {
    Key keys[lane_samples] = {};
    batch.load(view, keys);
#pragma unroll
    for (unsigned i = 0; i < lane_samples; ++i) bins[i] = rule.guess(keys[i]);
    if (greatest_of(bins) != unsure) return;
#pragma unroll
    for (unsigned i = 0; i < lane_samples; ++i) {
      if (bins[i] == unsure) bins[i] = exact_bin(scale, keys[i]);
    }
  });
}

// A position past the end of the series gets the slot UINT32_MAX, which nothing counts.
template <class Batch>
__device__ void find_slots(const Scales &scales, const Views &views, const Batch &batch,
                           uint32_t (&slots)[lane_samples]) {
  // The commonest case is worth its own copy of the rules' code. The loop has one for all others.
  const bool is_common = std::is_same_v<Batch, PlainBatch> && scales.count == 1;
  if (is_common) find_bins(scales.of[0], views.of[0], batch, slots);
#pragma unroll 1
  for (uint32_t side = 0; !is_common && side < scales.count; ++side) {
    uint32_t bins[lane_samples];
    find_bins(scales.of[side], views.of[side], batch, bins);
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

// Adds the counts of all lanes to `total`. The whole warp must call this.
__device__ void add_rejects(uint64_t *total, uint32_t count) {
  count = warp_sum(count);
  if (threadIdx.x % warp_size == 0 && count != 0) atomic_add(total, count);
}

// Counts the samples that are out of range in `rejects.x`, and the NaNs in `rejects.y`.
template <class Sum>
__device__ void add_batch(const Scales &scales, const Views &views, const auto &batch,
                          const SumTable<Sum> &table, uint2 &rejects) {
  uint32_t slots[lane_samples] = {};
  find_slots(scales, views, batch, slots);
  Sum weight[lane_samples];
#pragma unroll
  for (Sum &one : weight) one = 1;
  if constexpr (sizeof(Sum) == 8) batch.load(views.weights, weight);
  table.add(slots, weight);
  if (greatest_of(slots) < table.bins()) return;
#pragma unroll
  for (const uint32_t slot : slots) {
    rejects.x += slot == table.bins();
    rejects.y += slot == table.bins() + 1;
  }
}

// Adds this thread's samples of one series to the table, and returns its rejects.
template <class Sum, bool HasGaps>
__device__ uint2 add_series(const Scales &scales, const Views &views, const Teams &teams,
                            size_t series, uint32_t part, const SumTable<Sum> &table) {
  const size_t length = views.of[0].series.size;
  const uint32_t rank = teams.rank(), step = HasGaps ? teams.step : warp_size;
  const uint32_t stride = teams.parts * teams.size * lane_samples;
  const size_t start = HasGaps ? 0 : series * length, end = start + length;
  uint2 rejects{};
  for (size_t first = start + (part * teams.size + rank - rank % step) * lane_samples + rank % step;
       first < end; first += stride) {
    const auto left = static_cast<uint32_t>(min(end - first, size_t{UINT32_MAX}));
    if constexpr (HasGaps) {
      add_batch(scales, views, LaneBatch{series, first, step, left}, table, rejects);
    } else {
      add_batch(scales, views, PlainBatch{first, left, stride}, table, rejects);
    }
  }
  return rejects;
}

constexpr size_t scales_bytes = round_up(sizeof(Scales), sizeof(uint4));

// Shared memory holds the scales, then the sums, and then the tables of edges. If those tables do
// not all fit, `edge_bytes` is zero, and they are read from global memory.
template <class Sum, bool HasGaps>
__global__ void __launch_bounds__(threads_for(HasGaps), 1)
    add_groups(Scales given, const __grid_constant__ Views views, Teams teams, SumTable<Sum> table,
               uint32_t edge_bytes, Rejected *rejected) {
  constexpr unsigned threads = threads_for(HasGaps);
  extern __shared__ uint4 shared_memory[];
  auto &scales = *reinterpret_cast<Scales *>(shared_memory);
  uint4 *sums = &shared_memory[scales_bytes / sizeof(uint4)];
  uint4 *edges = &sums[table.bytes() / sizeof(uint4)];
  for (uint32_t i = threadIdx.x; i < edge_bytes / sizeof(uint4); i += threads)
    edges[i] = static_cast<const uint4 *>(given.of[0].table)[i];
  if (threadIdx.x == 0) {
    scales = given;
    if (edge_bytes != 0) scales.put_tables_at(edges);
  }
  table.lay_out(sums, teams.member());

  for (size_t job = blockIdx.x; job < teams.jobs; job += gridDim.x) {
    for (uint4 *at = sums + threadIdx.x; at < edges; at += threads) *at = uint4{};
    __syncthreads();
    const size_t first_series = job / teams.parts * teams.group;
    const size_t series = first_series + teams.member();
    table.move_to(first_series, series);
    uint2 rejects{};
    if (series < views.of[0].batch.size && teams.rank() < teams.size)
      rejects = add_series<Sum, HasGaps>(scales, views, teams, series, job % teams.parts, table);
    __syncthreads();
    table.finish();
    __syncthreads();
    if (rejected == nullptr) continue;
    add_rejects(&rejected->out_of_range, rejects.x);
    add_rejects(&rejected->not_a_number, rejects.y);
  }
}

template <class Sum>
cudaError_t add_with(const Job &job, const Scales &scales, void *totals, Rejected *rejected,
                     cudaStream_t stream) {
  using Table = SumTable<Sum>;
  const size_t limit = table_limit_words() * sizeof(uint32_t), room = limit - scales_bytes - 16;
  const bool edges_fit = Table::least_bytes(scales.bins, room) + scales.table_bytes() <= room;
  const size_t edge_bytes = edges_fit ? scales.table_bytes() : 0;
  const Views &views = job.views;
  // A team that is less than a warp takes the general form too.
  const bool has_gaps = !views.of[0].has_no_gaps() || (job.rows && !views.of[1].has_no_gaps()) ||
                        (job.weights && !views.weights.has_no_gaps()) ||
                        views.of[0].is_interleaved() ||
                        job.series_length() < warp_size * lane_samples;
  const unsigned threads = threads_for(has_gaps);
  const bool is_sparse = job.series() > 1 && job.series_length() <= scales.bins / 8;
  const size_t table_room = is_sparse ? 0 : room - edge_bytes;
  const Teams teams(views.of[0], is_sparse ? threads : table_room / sizeof(Sum) / scales.bins,
                    threads);
  auto *kernel = has_gaps ? add_groups<Sum, true> : add_groups<Sum, false>;
  const Table table(static_cast<typename Table::Total *>(totals), scales.bins, teams.group,
                    teams.size, table_room);
  RETURN_IF_FAILED(allow_shared_bytes(kernel, limit));
  kernel<<<std::min<size_t>(teams.jobs, multiprocessor_count()), threads,
           scales_bytes + table.bytes() + edge_bytes, stream>>>(scales, job.views, teams, table,
                                                                edge_bytes, rejected);
  return cudaGetLastError();
}

// In both kernels, a thread takes one bit pattern of a narrow type.
__device__ uint32_t slot_of_pattern(const Scale &scale, NumberType type) {
  const uint32_t pattern = grid_thread();
  uint32_t slot = 0;
  scale.with_rule([&]<class Key>(Key, const auto & /*rule*/) {
    with_numbers(type, [&]<class T>(const T *) {
      if constexpr (sizeof(T) <= 2 && widens_to<T, Key>) {
        T number;
        memcpy(&number, &pattern, sizeof number);
        slot = exact_bin(scale, static_cast<Key>(number));
      }
    });
  });
  return slot;
}

__global__ void add_patterns(const __grid_constant__ Scale scale, NumberType type,
                             const uint32_t *pattern_counts, uint64_t *counts, Rejected *rejected) {
  const uint64_t count = pattern_counts[grid_thread()];
  if (count == 0) return;
  const uint32_t slot = slot_of_pattern(scale, type);
  if (slot < scale.bins) {
    atomic_add(&counts[slot], count);
  } else if (rejected != nullptr) {
    atomic_add(slot == scale.bins ? &rejected->out_of_range : &rejected->not_a_number, count);
  }
}

__global__ void list_slots(const __grid_constant__ Scale scale, NumberType type, uint32_t *slots) {
  slots[grid_thread()] = slot_of_pattern(scale, type);
}

}  // namespace

cudaError_t add_any_arrays(const Job &job, const Scales &scales, const Totals &totals,
                           cudaStream_t stream) {
  if (totals.counts != nullptr)
    return add_with<uint32_t>(job, scales, totals.counts, totals.rejected, stream);
  if (totals.integer_sums != nullptr)
    return add_with<uint64_t>(job, scales, totals.integer_sums, totals.rejected, stream);
  return add_with<double>(job, scales, totals.real_sums, totals.rejected, stream);
}

cudaError_t bin_patterns(const Job &job, const Scales &scales, const uint32_t *pattern_counts,
                         const Totals &totals, cudaStream_t stream) {
  const NumberType type = job.columns.samples.type;
  add_patterns<<<patterns_of(type) / 256, 256, 0, stream>>>(scales.of[0], type, pattern_counts,
                                                            totals.counts, totals.rejected);
  return cudaGetLastError();
}

cudaError_t find_slot_of_each_byte(const Job &job, const Scales &scales, uint32_t *slots,
                                   cudaStream_t stream) {
  list_slots<<<1, 256, 0, stream>>>(scales.of[0], job.columns.samples.type, slots);
  return cudaGetLastError();
}

}  // namespace cudalabs::histogram
