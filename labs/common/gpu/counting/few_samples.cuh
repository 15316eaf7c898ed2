// Far fewer samples than bins: tables would take longer to clear and to merge than the samples to
// count, so they go straight to the tally.
#pragma once

#include "common/gpu/counting/tally.cuh"

namespace cudalabs {

inline bool are_few(size_t samples, size_t bins) { return samples <= 1 << 15 && bins > 1 << 14; }

// Atomics on one counter take turns, so lanes with the same slot make one between them.
template <class Binner>
__global__ void add_to_tally(SampleRows round, Binner binner, Tally tally) {
  const uint32_t width = round.width, number = grid_thread();
  const bool exists = number < round.height * width;
  const size_t index = number / width * round.pitch + number % width;
  const uint32_t slot = exists ? with_sample_at<Binner>(round, index, binner) : tally.slots();
  const unsigned alike = __match_any_sync(all_lanes, slot);
  if (exists && alike >> threadIdx.x % warp_size == 1) tally.add(slot, __popc(alike));
}

// The tally's counts are zero.
template <class Binner>
cudaError_t count_few_samples(const SampleRows &round, const Binner &binner, const Tally &tally,
                              cudaStream_t stream) {
  constexpr unsigned threads = 256;
  add_to_tally<<<ceil_div(round.height * round.width, threads), threads, 0, stream>>>(round, binner,
                                                                                      tally);
  return cudaGetLastError();
}

}  // namespace cudalabs
