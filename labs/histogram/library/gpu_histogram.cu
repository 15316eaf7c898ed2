// Each round counts into 32-bit counters in the workspace, by whichever method suits the number of
// bins. A small kernel then adds them to the caller's counts, and leaves them zero.
#include "common/include/cudalabs/general_histogram.h"

#include "common/gpu/counting/partition.cuh"
#include "common/gpu/counting/shared_table.cuh"
#include "histogram/library/binners.h"
#include "histogram/library/rounds.h"

namespace cudalabs::histogram {
namespace {

constexpr unsigned threads = 256;
static_assert(max_bins <= size_t{max_buckets} * bucket_bins);

// The tally's counters follow this, and the partition's scratch space follows them.
struct alignas(uint4) Header {
  uint32_t bucket_sizes[max_buckets];
  uint32_t tile_queue;
  uint32_t is_open[2];  // In turn: a round's end clears the one that it read, and sets the other.
};

size_t fixed_bytes(size_t bins) {
  return sizeof(Header) + round_up((bins + reject_slots) * sizeof(uint32_t), sizeof(uint4));
}

__global__ void flush_tally(Tally tally, Counts counts, Header *header, unsigned round,
                            bool watch_bins) {
  const size_t slot = grid_thread();
  if (slot < max_buckets) header->bucket_sizes[slot] = 0;
  if (slot == 0) header->is_open[round % 2] = 0;

  bool is_open = false;
  if (slot < tally.slots()) {
    const uint64_t count = tally.counts[slot];
    tally.counts[slot] = 0;
    const auto add_to = [&](uint64_t &total) { total = (counts.accumulate ? total : 0) + count; };
    if (slot >= tally.bins) {
      if (counts.rejected != nullptr)
        add_to(slot == tally.bins ? counts.rejected->out_of_range : counts.rejected->not_a_number);
    } else if (counts.exact != nullptr) {
      add_to(counts.exact[slot]);
    } else {
      const uint64_t total = (counts.accumulate ? counts.saturating[slot] : 0) + count;
      counts.saturating[slot] = min(total, uint64_t{UINT8_MAX});
      is_open = total < UINT8_MAX;
    }
  }
  if (watch_bins && __syncthreads_or(is_open) && threadIdx.x == 0)
    header->is_open[(round + 1) % 2] = 1;
}

}  // namespace

size_t gpu_histogram_workspace_bytes(size_t bins, size_t samples) {
  return fixed_bytes(bins) +
         (fits_shared_table(bins + reject_slots) ? 0 : partition_bytes(bins, samples));
}

cudaError_t gpu_histogram_prepare(void *workspace, size_t workspace_bytes, cudaStream_t stream) {
  if (!workspace_is_valid(workspace, workspace_bytes, sizeof(Header))) return cudaErrorInvalidValue;
  return cudaMemsetAsync(workspace, 0, std::min(workspace_bytes, fixed_bytes(max_bins)), stream);
}

cudaError_t gpu_histogram(const Samples &samples, const Binning &binning, const Counts &counts,
                          void *workspace, size_t workspace_bytes, cudaStream_t stream) {
  if (find_flaw(samples, binning, counts) != nullptr ||
      !workspace_is_valid(workspace, workspace_bytes,
                          gpu_histogram_workspace_bytes(binning.bins(), samples.size()))) {
    return cudaErrorInvalidValue;
  }
  auto *header = static_cast<Header *>(workspace);
  void *scratch = static_cast<std::byte *>(workspace) + fixed_bytes(binning.bins());
  Tally tally{static_cast<uint32_t>(binning.bins()), reinterpret_cast<uint32_t *>(header + 1),
              nullptr};
  const bool is_shared = fits_shared_table(tally.slots());
  Rounds rounds(samples, binning, counts, is_shared ? size_t{1} << 31 : longest_partitioned_round);

  // A call with fewer bins may have had its scratch space where these counters lie. Those of a
  // shared table are never affected, since a call that needs scratch space has more bins.
  if (!is_shared) {
    RETURN_IF_FAILED(cudaMemsetAsync(tally.counts, 0, tally.slots() * sizeof(uint32_t), stream));
  }
  Counts destination = counts;
  for (unsigned round = 0; round == 0 || !rounds.done(); ++round) {
    if (!rounds.done()) {
      const Samples part = rounds.next();
      const auto count_with = [&](const auto &binner) {
        return is_shared ? count_in_shared_table(rows_of(part), binner, tally, &header->tile_queue,
                                                 stream)
                         : count_by_partition(rows_of(part), binner, tally, header->bucket_sizes,
                                              scratch, stream);
      };
      RETURN_IF_FAILED(with_binner(part, binning, count_with));
    }
    const bool watch_bins = may_stop_early(binning, counts) && !rounds.done();
    flush_tally<<<ceil_div(std::max(tally.slots(), max_buckets), threads), threads, 0, stream>>>(
        tally, destination, header, round, watch_bins);
    if (watch_bins) tally.is_open = &header->is_open[(round + 1) % 2];
    destination.accumulate = true;
  }
  return cudaGetLastError();
}

}  // namespace cudalabs::histogram
