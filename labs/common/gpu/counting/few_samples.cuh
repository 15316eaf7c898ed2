// Few samples for so many bins: tables would take longer to clear and to merge than the samples to
// count, so they go straight to the tally.
#pragma once

#include "common/gpu/counting/claimed_counters.cuh"
#include "common/gpu/counting/shared_table.cuh"

namespace cudalabs {

// Bins that fit no shared table would be partitioned, which takes several launches.
inline bool are_few(size_t samples, size_t slots) {
  return slots > (1 << 14) + reject_slots &&
         samples <= (fits_shared_table(slots) ? 1 << 15 : 3 << 18);
}

// Atomics on one counter take turns. So lanes with the same slot make one between them, and a block
// gathers those of its frequent slots.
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

// The tally's counts are zero.
template <class Binner>
cudaError_t count_few_samples(const SampleRows &round, const Binner &binner, const Tally &tally,
                              cudaStream_t stream) {
  const size_t samples = round.height * round.width;
  const unsigned threads = samples <= 1 << 15 ? 256 : 1024;
  add_to_tally<<<ceil_div(samples, threads), threads, ClaimedCounters::shared_bytes, stream>>>(
      round, binner, tally);
  return cudaGetLastError();
}

}  // namespace cudalabs
