// How `wgmma` multiplies planes of bytes, be they digits or residues.
//
// A cluster of two blocks owns a tile of 256 by 256 of C, and each block 128 rows of that. The
// clusters are persistent: each takes one tile after another. In a block, one thread keeps the ring
// of stages filled through the TMA, and eight warps multiply.
//
// `wgmma` reads its operands straight from shared memory, and copying overlaps multiplying. Both
// blocks need the same part of B, so each fetches half of it and multicasts that to both.
#pragma once

#include "matmul/library/hopper/wgmma_ring.cuh"

namespace cudalabs::matmul {

constexpr unsigned plane_cluster_blocks = wgmma_tile / block_rows;
constexpr unsigned plane_threads = (multiplying_warps + 1) * warp_size;
using PlaneRing = Ring<4>;
static_assert(wgmma_tile == block_columns);

inline ClusterLaunch plane_launch(cudaStream_t stream) {
  return {plane_cluster_blocks, plane_threads, PlaneRing::shared_bytes, stream};
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
// A kernel's whole work. `steps_of(work tile)` gives the steps, as Steps does. The multiplying
// warps call `multiply(work tile, steps, ring)`, where the work tile starts at their block's first
// row.
template <class StepsOf, class Multiply>
__device__ void multiply_planes(const Digits &digits, const Schedule &schedule, DigitCounts needed,
                                const StepsOf &steps_of, const Multiply &multiply) {
  PlaneRing ring(plane_cluster_blocks, /*fillings=*/1);
  hopper::sync_cluster();

  const unsigned first_row = blockIdx.x % plane_cluster_blocks * block_rows;
  const auto fetch = [&](const WorkTile &work, auto steps, PlaneRing &) {
    constexpr unsigned half_bytes = block_rows * slice_bytes;
    for (; !steps.done(); steps.advance(), ring.advance()) {
      PlaneRing::Stage &stage = ring.stage();
      ring.wait_until_free();
      ring.filled().arrive_expecting(sizeof stage);
      hopper::copy(stage.a, steps.a(digits, work.row), half_bytes, ring.filled());
      hopper::copy_to_both(stage.b + first_row * slice_bytes,
                           steps.b(digits, work.column + first_row), half_bytes, ring.filled());
    }
  };
  const auto for_each_work_tile = [&](const auto &handle) {
    for (unsigned i = blockIdx.x / plane_cluster_blocks; i < schedule.work_tiles();
         i += gridDim.x / plane_cluster_blocks) {
      WorkTile work = schedule.work_tile(i, needed);
      work.row += first_row;
      if (!work.is_empty()) handle(work, steps_of(work), ring);
    }
  };
  if (threadIdx.x < multiplying_warps * warp_size) {
    for_each_work_tile(multiply);
  } else if (threadIdx.x % warp_size == 0) {
    for_each_work_tile(fetch);
  }
  // Neither block may end while the other can still arrive at its barriers.
  hopper::sync_cluster();
}
#endif

}  // namespace cudalabs::matmul
