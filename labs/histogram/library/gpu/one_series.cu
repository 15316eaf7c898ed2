// Counts one series of IDs, pairs or real numbers into up to 2^24 bins.
//
// The input is counted in rounds. Each round counts into a Tally, which is 32-bit counters in the
// workspace. The method depends on the numbers of bins and samples:
//
// - If the bins fit in shared memory, each block counts into its own table: shared_table.cuh.
// - If they do not fit, the samples are first sorted into buckets that do: partition.cuh.
// - With many bins and few samples, each thread takes one sample to global memory: add_to_tally.
//
// An epilogue then adds the tally to the caller's counts, and zeroes it for the next round. For a
// small input, the epilogue is fused into the counting kernel, so the call is one launch.
#include "common/gpu/counting/claimed_counters.cuh"
#include "common/gpu/counting/partition.cuh"
#include "common/gpu/counting/shared_table.cuh"
#include "histogram/library/binning/binners.h"
#include "histogram/library/gpu/methods.h"
#include "histogram/library/gpu/rounds.h"
#include "opt_2dhisto.h"
#include "ref_2dhisto.h"

namespace cudalabs::histogram {
namespace {

constexpr unsigned flush_threads = 256, thread_slots = 4;
static_assert(max_bins <= size_t{max_buckets} << 14);

// The start of the workspace. After it come the tally's counters, and then the partition's memory.
struct WorkspaceHeader {
  uint32_t tile_queue;
  // Nonzero if some bin is not yet full. The two flags are used in turn: each round's epilogue
  // clears the one that its round read, and sets the other.
  uint32_t is_open[2];
};
constexpr size_t header_bytes = 256;  // Keeps what follows aligned.

// The tally's first counters, up to this many, are zero between calls. That covers any shared
// table. A call with more bins clears its counters first, because an earlier call with fewer bins
// may have sorted its tiles there.
constexpr size_t most_shared_slots = 1 << 17;

// Whether to count with global atomics. With so few samples, clearing and merging the tables would
// take longer than counting. The limit is higher for bins that fit in no shared table, because
// partitioning takes several launches.
bool are_few(size_t samples, size_t slots) {
  return slots > (1 << 14) + reject_slots &&
         samples <= (fits_shared_table(slots) ? 1 << 15 : 3 << 18);
}

// Counts one sample per thread. Global atomics on one counter take turns, so two things reduce
// them. Lanes of a warp that have the same slot make one atomic together. And a block first
// collects its frequent slots in shared memory.
template <class Binner>
__global__ void __launch_bounds__(1024) add_to_tally(SampleRows round, Binner binner, Tally tally) {
  extern __shared__ uint32_t claimed_memory[];
  const ClaimedCounters frequent(claimed_memory);
  frequent.clear();
  const uint32_t width = round.width, number = grid_thread();
  const bool exists = number < round.height * width;
  const size_t index = number / width * round.pitch + number % width;
  const uint32_t slot = exists ? with_sample_at<Binner>(round, index, binner) : tally.slots();
  const unsigned alike = __match_any_sync(all_lanes, slot), count = __popc(alike);
  const bool is_last_alike = exists && alike >> threadIdx.x % warp_size == 1;
  if (is_last_alike && !frequent.try_to_add(slot, count)) tally.add(slot, count);
  frequent.flush([&](uint32_t own_slot, uint32_t total) { tally.add(own_slot, total); });
}

// The tally's counts must be zero.
template <class Binner>
cudaError_t count_few_samples(const SampleRows &round, const Binner &binner, const Tally &tally,
                              cudaStream_t stream) {
  const size_t samples = round.size();
  const unsigned threads = samples <= 1 << 15 ? 256 : 1024;
  add_to_tally<<<ceil_div(samples, threads), threads, ClaimedCounters::shared_bytes, stream>>>(
      round, binner, tally);
  return cudaGetLastError();
}

// The epilogue: adds one slot's count to the caller's counts. Returns true if the slot is a
// saturating bin that is not yet full.
struct Flush {
  uint32_t bins;
  Totals totals;
  bool is_fused;  // It runs in the counting kernel, and not in flush_tally.

  __device__ bool operator()(uint32_t slot, uint64_t count) const {
    const auto add_to = [&](uint64_t &total) { total = (totals.accumulate ? total : 0) + count; };
    if (slot >= bins) {
      if (totals.rejected != nullptr)
        add_to(slot == bins ? totals.rejected->out_of_range : totals.rejected->not_a_number);
    } else if (totals.counts != nullptr) {
      add_to(totals.counts[slot]);
    } else {
      const uint64_t total = (totals.accumulate ? totals.saturating[slot] : 0) + count;
      totals.saturating[slot] = min(total, uint64_t{UINT8_MAX});
      return total < UINT8_MAX;
    }
    return false;
  }
};

// Runs the epilogue as its own kernel. With `watch_bins`, it records whether any bin is not yet
// full.
__global__ void flush_tally(Tally tally, Flush flush, WorkspaceHeader *header, unsigned round,
                            bool watch_bins) {
  wait_for_last_kernel();
  if (grid_thread() == 0) header->is_open[round % 2] = 0;
  bool is_open = false;
  const auto slot = [](unsigned i) {
    return (blockIdx.x * thread_slots + i) * flush_threads + threadIdx.x;
  };
  uint32_t counts[thread_slots];  // All are loaded before any is stored.
#pragma unroll
  for (unsigned i = 0; i < thread_slots; ++i)
    counts[i] = slot(i) < tally.slots() ? tally.counts[slot(i)] : 0;
#pragma unroll
  for (unsigned i = 0; i < thread_slots && slot(i) < tally.slots(); ++i) {
    is_open |= flush(slot(i), counts[i]);
    if (slot(i) < most_shared_slots) tally.counts[slot(i)] = 0;
  }
  if (watch_bins && __syncthreads_or(is_open) && threadIdx.x == 0)
    header->is_open[(round + 1) % 2] = 1;
}

// Calls `work` with the binner of a job that suits this file.
template <class Work>
cudaError_t with_binner(const Job &job, const Work &work) {
  const uint32_t bins = job.bins();
  const Axis &columns = job.columns.axis, rows = job.rows ? job.rows->axis : Axis();
  const bool is_paired = job.rows && !job.row_shift;
  // If there are exactly 2^row_shift columns, a packed ID is already the index of its bin.
  if (job.row_shift && columns.bins != 1U << *job.row_shift)
    return work(PackedIdBinner{{}, {{}, rows.bins, columns.bins}, *job.row_shift});
  const auto of_reals = [&]<class T>(T) {
    if (is_paired) return work(RealPairBinner<T>{{}, {rows, false}, {columns, false}, bins});
    return work(RealBinner<T>{{}, {columns, has_float_edges(job.columns, false)}});
  };
  if (job.columns.spacing == Spacing::even)
    return job.columns.samples.type == NumberType::f32 ? of_reals(0.0F) : of_reals(0.0);
  return with_bits(job.columns.samples, [&]<class T>(const T *) {
    if constexpr (sizeof(T) < sizeof(uint64_t)) {
      if (is_paired) return work(IdPairBinner<T>{{}, rows.bins, columns.bins});
    }
    return work(IdBinner<T>{{}, bins});
  });
}

bool has_binner(const Dimension &of, const Job &job) {
  const NumberType type = of.samples.type;
  if (of.spacing != job.columns.spacing || type != job.columns.samples.type) return false;
  if (of.spacing == Spacing::even) return type == NumberType::f32 || type == NumberType::f64;
  return of.spacing == Spacing::ids && reads_as_unsigned(of) &&
         (!job.rows || number_bytes(type) < 8);
}

// The job's samples, if they lie in rows, and if a pair's two arrays lie alike.
std::optional<SampleRows> rows_of(const Job &job) {
  const std::optional<SampleRows> columns = as_rows(job.views.of[0]);
  if (!columns || !job.rows || job.row_shift) return columns;
  std::optional<SampleRows> pairs = as_rows(job.views.of[1]);
  if (!pairs || pairs->width != columns->width || pairs->pitch != columns->pitch)
    return std::nullopt;
  pairs->paired = columns->values;
  return pairs;
}

cudaError_t count_round(const SampleRows &round, const Job &job, const Tally &tally,
                        WorkspaceHeader *header, const Flush &flush, cudaStream_t stream) {
  const bool is_direct = round.size() == 0 || are_few(round.size(), tally.slots());
  if (is_direct && !fits_shared_table(tally.slots()))
    RETURN_IF_FAILED(cudaMemsetAsync(tally.counts, 0, tally.bytes(), stream));
  if (round.size() == 0) return cudaSuccess;
  return with_binner(job, [&](const auto &binner) {
    if (is_direct) return count_few_samples(round, binner, tally, stream);
    return fits_shared_table(tally.slots())
               ? count_in_shared_table(round, binner, tally, &header->tile_queue, stream, flush)
               : count_by_partition(round, binner, tally, stream);
  });
}

}  // namespace

size_t gpu_histogram_workspace_bytes(size_t bins, size_t samples) {
  const size_t slots = bins + reject_slots;
  return header_bytes + (fits_shared_table(slots)
                             ? round_up(slots * sizeof(uint32_t), sizeof(uint4))
                             : PartitionLayout(bins, samples).bytes);
}

cudaError_t gpu_histogram_prepare(void *workspace, size_t workspace_bytes, cudaStream_t stream) {
  if (!workspace_is_valid(workspace, workspace_bytes, header_bytes)) return cudaErrorInvalidValue;
  const size_t kept_zero = header_bytes + most_shared_slots * sizeof(uint32_t);
  return cudaMemsetAsync(workspace, 0, std::min(workspace_bytes, kept_zero), stream);
}

// In short rows, the general kernel is faster, unless it needs global atomics.
bool suits_one_series(const Job &job) {
  const std::optional<SampleRows> rows = rows_of(job);
  return rows && !job.weights && has_binner(job.columns, job) &&
         (!job.rows || has_binner(*job.rows, job)) &&
         (has_long_rows(*rows, job.columns.samples.type) ||
          !fits_shared_table(job.bins() + reject_slots));
}

cudaError_t count_one_series(const Job &job, const Totals &totals, void *workspace,
                             cudaStream_t stream, const uint32_t *is_wanted) {
  auto *header = static_cast<WorkspaceHeader *>(workspace);
  auto *counters = reinterpret_cast<uint32_t *>(static_cast<std::byte *>(workspace) + header_bytes);
  Tally tally{static_cast<uint32_t>(job.bins()), counters, is_wanted};
  Rounds rounds(*rows_of(job), job.columns.samples.type, job.first_round(totals));

  Totals destination = totals;
  for (unsigned round = 0; round == 0 || !rounds.done(); ++round) {
    Flush flush{tally.bins, destination, false};
    const SampleRows part = rounds.done() ? SampleRows{} : rounds.next();
    flush.is_fused = round == 0 && rounds.done() && part.size() != 0 &&
                     can_fuse_epilogue(part.size(), tally.slots());
    RETURN_IF_FAILED(count_round(part, job, tally, header, flush, stream));
    if (flush.is_fused) break;
    const bool watch_bins = job.may_stop_early(totals) && !rounds.done();
    const unsigned blocks = ceil_div(tally.slots(), flush_threads * thread_slots);
    RETURN_IF_FAILED(launch_early(flush_tally, blocks, flush_threads, 0, stream, tally, flush,
                                  header, round, watch_bins));
    if (watch_bins) tally.is_open = &header->is_open[(round + 1) % 2];
    destination.accumulate = true;
  }
  return cudaGetLastError();
}

}  // namespace cudalabs::histogram

// opt_2dhisto.cu handles up to 1024 bins. If the lab is built with more, this takes its place.
#if HISTO_HEIGHT * HISTO_WIDTH > 1024

using namespace cudalabs::histogram;

size_t opt_2dhisto_workspace_bytes() {
  return gpu_histogram_workspace_bytes(size_t{HISTO_HEIGHT} * HISTO_WIDTH, SIZE_MAX);
}

cudaError_t opt_2dhisto_prepare(void *workspace, size_t workspace_bytes, cudaStream_t stream) {
  return gpu_histogram_prepare(workspace, workspace_bytes, stream);
}

cudaError_t opt_2dhisto(const uint32_t *input, size_t height, size_t width, size_t pitch,
                        uint8_t *bins, void *workspace, size_t workspace_bytes,
                        cudaStream_t stream) {
  return gpu_histogram({SampleType::u32, input, nullptr, width, height, pitch},
                       {{HISTO_WIDTH}, {HISTO_HEIGHT}, HISTO_LOG, /*all_valid=*/true},
                       {.saturating = bins}, workspace, workspace_bytes, stream);
}

#endif
