// How any_arrays.cu divides many series among blocks and threads, so that the loads coalesce.
#pragma once

#include "histogram/library/gpu/lane_batch.cuh"

namespace cudalabs::histogram {

struct Teams {
  // A block's table has room for the bins of `most_series`.
  Teams(const View &view, size_t most_series, uint32_t threads)
      : are_interleaved(view.is_interleaved()) {
    const size_t most = std::clamp<size_t>(most_series, 1, view.batch.size);
    const size_t batches = ceil_div(view.series.size, lane_samples);
    if (are_interleaved) {  // Neighbouring threads take neighbouring series.
      group = std::min(most, threads / std::min<size_t>(batches, 7));
      step = size = threads / group;
    } else {
      // These divide the block, and are whole warps or divide one.
      const uint32_t sizes[] = {1, 2, 4, 8, 16, 32, 64, 128, threads / 4, threads / 2, threads};
      size = *std::ranges::find_if(sizes, [&](uint32_t team) {
        return team >= std::min<size_t>(batches, warp_size) && threads / team <= most;
      });
      group = threads / size;
      step = std::min(size, warp_size);
    }
    // With few groups, each is shared among blocks. No block's 32-bit count may overflow.
    const size_t groups = ceil_div(view.batch.size, group), sms = multiprocessor_count();
    const size_t for_balance = groups == 1 ? sms : ceil_div(4 * sms, groups);
    parts = std::max(std::min(for_balance, ceil_div(batches, size)),
                     view.series.size * group / Job::longest_round + 1);
    jobs = groups * parts;
  }

  // The thread's series within the group, and its rank within that series' team.
  __device__ uint32_t member() const {
    return are_interleaved ? threadIdx.x % group : threadIdx.x / size;
  }
  __device__ uint32_t rank() const {
    return are_interleaved ? threadIdx.x / group : threadIdx.x % size;
  }

  bool are_interleaved;
  uint32_t group, size;  // The series that a block takes at once, and the threads for each.
  uint32_t step;         // How far apart the samples of one thread's batch are.
  uint32_t parts;
  size_t jobs;
};

}  // namespace cudalabs::histogram
