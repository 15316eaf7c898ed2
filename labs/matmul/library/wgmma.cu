// The digit products with Hopper's `wgmma`, which reads its operands straight from shared memory.
//
// A cluster of two blocks owns 256 by 256 of C, 128 rows each. Both need the same B, so each
// fetches half of it for both. In a block, one thread keeps the ring filled through the TMA. All
// the digit products of a tile add up in one set of registers (levels.cuh).
#include "matmul/library/levels.cuh"
#include "matmul/library/multiply.cuh"
#include "matmul/library/wgmma_ring.cuh"

namespace cudalabs::matmul {
namespace {

constexpr unsigned tile = wgmma_tile;
constexpr unsigned cluster_blocks = tile / block_rows;
constexpr unsigned threads = (multiplying_warps + 1) * warp_size;
using DigitRing = Ring<4>;
static_assert(tile == block_columns);

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
// Of this block, in the cluster's tile.
__device__ unsigned first_row() { return blockIdx.x % cluster_blocks * block_rows; }

template <class Word>
__device__ void fetch_work(const Digits &digits, const WorkTile &work, Steps<Word> steps,
                           DigitRing &ring) {
  constexpr unsigned half_bytes = block_rows * slice_bytes;
  for (; !steps.done(); steps.advance(), ring.advance()) {
    DigitRing::Stage &stage = ring.stage();
    ring.wait_until_free();
    ring.filled().arrive_expecting(sizeof stage);
    hopper::copy(stage.a, steps.a(digits, work.row + first_row()), half_bytes, ring.filled());
    hopper::copy_to_both(stage.b + first_row() * slice_bytes,
                         steps.b(digits, work.column + first_row()), half_bytes, ring.filled());
  }
}

template <class P>
__device__ void multiply_work(const P &product, WorkTile work, Steps<Word<P>> steps,
                              DigitRing &ring) {
  hopper::Sums sums = {};
  Levels<Word<P>, std::extent_v<hopper::Sums>> levels;
  while (!steps.done()) {
    levels.start(steps.level(), sums);
    ring.multiply(sums, [&] { return steps.advance(); });
  }
  work.row += first_row();
  put_block(product, work, [&](unsigned i) { return levels.element(steps.top_level(), sums, i); });
}

template <class P>
__global__ void __launch_bounds__(threads, 1)
    multiply(P product, Digits digits, Schedule schedule) {
  if (has_succeeded(digits.trial)) return;
  DigitRing ring(cluster_blocks, /*fillings=*/1);
  const DigitCounts needed = digits.needed();
  hopper::sync_cluster();

  const auto for_each_work_tile = [&](auto handle) {
    for (unsigned i = blockIdx.x / cluster_blocks; i < schedule.work_tiles();
         i += gridDim.x / cluster_blocks) {
      const WorkTile work = schedule.work_tile(i, needed);
      if (!work.is_empty()) handle(work, Steps<Word<P>>(needed, work));
    }
  };
  if (threadIdx.x < multiplying_warps * warp_size) {
    for_each_work_tile(
        [&](const WorkTile &work, auto steps) { multiply_work(product, work, steps, ring); });
  } else if (threadIdx.x % warp_size == 0) {
    for_each_work_tile(
        [&](const WorkTile &work, auto steps) { fetch_work(digits, work, steps, ring); });
  }
  // Neither block may end while the other can still arrive at its barriers.
  hopper::sync_cluster();
}
#else
template <class P>
__global__ void multiply(P /*product*/, Digits /*digits*/, Schedule /*schedule*/) {
  __trap();
}
#endif

}  // namespace

// The code that was loaded for this GPU is the real kernel if it has the barriers.
bool has_wgmma() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, multiply<Product>) == cudaSuccess &&
         attributes.binaryVersion == 90 && attributes.sharedSizeBytes > 0;
}

template <class P>
cudaError_t multiply_with_wgmma(const P &product, void *workspace, cudaStream_t stream,
                                const ByteTrial *trial) {
  ClusterLaunch launch(cluster_blocks, threads, DigitRing::shared_bytes, stream);
  unsigned clusters = 0;
  RETURN_IF_FAILED(launch.prepare(multiply<P>, clusters));

  Digits digits(workspace, product, tile);
  digits.trial = trial;
  const Schedule schedule(digits, tile, clusters, longest_share<Word<P>>);
  RETURN_IF_FAILED(split_into_digits(product, digits, schedule, stream));
  clusters = std::min(clusters, schedule.work_tiles());
  return launch.start(clusters, multiply<P>, product, digits, schedule);
}

template cudaError_t multiply_with_wgmma(const Product &, void *, cudaStream_t, const ByteTrial *);
template cudaError_t multiply_with_wgmma(const ProductI64 &, void *, cudaStream_t,
                                         const ByteTrial *);

}  // namespace cudalabs::matmul
