// The digit products with Hopper's `wgmma`, which reads its operands straight from shared memory.
//
// A cluster of two blocks owns 256 by 256 of C, 128 rows each. Both need the same B, so each
// fetches half of it for both. In a block, one thread keeps a ring of stages filled through the
// TMA, and two groups of four warps multiply 64 rows each. All the digit products of a tile
// add up in one set of registers (levels.cuh).
#include "matmul/library/hopper.cuh"
#include "matmul/library/levels.cuh"
#include "matmul/library/multiply.cuh"
#include "matmul/library/schedule.cuh"

namespace cudalabs::matmul {
namespace {

constexpr unsigned tile = wgmma_tile;
constexpr unsigned cluster_blocks = 2;
constexpr unsigned block_rows = tile / cluster_blocks;
constexpr unsigned warp_rows = 16;
constexpr unsigned multiplying_warps = block_rows / warp_rows;
constexpr unsigned threads = (multiplying_warps + 1) * warp_size;
constexpr unsigned stages = 4;

struct Stage {
  int8_t a[block_rows * slice_bytes];
  int8_t b[tile * slice_bytes];
};

constexpr unsigned swizzle_alignment = 1024;
constexpr unsigned shared_bytes = stages * sizeof(Stage) + swizzle_alignment;

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
struct Barriers {
  hopper::Barrier filled[stages];
  hopper::Barrier freed[stages];  // By the warps of both blocks, since a copy of B overwrites both.
};

// A place in the ring. The parity flips on each lap.
struct Turn {
  unsigned count = 0;
  __device__ unsigned stage() const { return count % stages; }
  __device__ unsigned parity() const { return count / stages % 2; }
};

__device__ unsigned rank_in_cluster() { return blockIdx.x % cluster_blocks; }

template <class Word>
__device__ void fetch_work(const Digits &digits, const WorkTile &work, Steps<Word> steps,
                           Stage *ring, Barriers &barriers, Turn &turn) {
  constexpr unsigned half_bytes = block_rows * slice_bytes;
  const unsigned first = rank_in_cluster() * block_rows;
  for (; !steps.done(); steps.advance(), ++turn.count) {
    Stage &stage = ring[turn.stage()];
    hopper::Barrier &filled = barriers.filled[turn.stage()];
    barriers.freed[turn.stage()].wait(turn.parity() ^ 1);
    filled.arrive_expecting(sizeof(Stage));
    hopper::copy(stage.a, steps.a(digits, work.row + first), half_bytes, filled);
    hopper::copy_to_both(stage.b + first * slice_bytes, steps.b(digits, work.column + first),
                         half_bytes, filled);
  }
}

// Adds the steps of one level to the sums. A step's products are started before the last step's are
// waited for, so the tensor cores never run dry.
template <class Word>
__device__ void multiply_level(Steps<Word> &steps, const Stage *ring, Barriers &barriers,
                               Turn &turn, hopper::Sums &sums) {
  const unsigned group_row = threadIdx.x / (4 * warp_size) * (4 * warp_rows);
  const unsigned lane = threadIdx.x % warp_size;
  const auto free_last_stage = [&] {
    if (lane < cluster_blocks) barriers.freed[(turn.count - 1) % stages].arrive_in(lane);
  };

  hopper::pin(sums);
  for (bool first = true, more = true; more; first = false, more = steps.advance(), ++turn.count) {
    const Stage &stage = ring[turn.stage()];
    const uint64_t a = hopper::describe(stage.a + group_row * slice_bytes);
    const uint64_t b = hopper::describe(stage.b);
    barriers.filled[turn.stage()].wait(turn.parity());
    hopper::open_batch();
#pragma unroll
    for (unsigned byte = 0; byte < slice_bytes; byte += 32)
      hopper::start_product(sums, a + byte / 16, b + byte / 16);
    hopper::close_batch();
    hopper::wait_until_running<1>();
    if (!first) free_last_stage();
  }
  hopper::wait_until_running<0>();
  hopper::pin(sums);
  free_last_stage();
}

template <class P>
__device__ void multiply_work(const P &product, const WorkTile &work, Steps<Word<P>> steps,
                              const Stage *ring, Barriers &barriers, Turn &turn) {
  hopper::Sums sums = {};
  Levels<Word<P>, std::extent_v<hopper::Sums>> levels;
  while (!steps.done()) {
    levels.start(steps.level(), sums);
    multiply_level(steps, ring, barriers, turn, sums);
  }

  const unsigned lane = threadIdx.x % warp_size;
  const size_t row =
      work.row + rank_in_cluster() * block_rows + threadIdx.x / warp_size * warp_rows + lane / 4;
  const size_t column = work.column + lane % 4 * 2;
#pragma unroll
  for (unsigned half = 0; half < 2; ++half) {
    work.put_row<tile / 8>(product, row + 8 * half, column, [&](unsigned i, unsigned e) {
      return levels.element(steps.top_level(), sums, 4 * i + 2 * half + e);
    });
  }
}

template <class P>
__global__ void __launch_bounds__(threads, 1)
    multiply(P product, Digits digits, Schedule schedule) {
  extern __shared__ int8_t memory[];
  __shared__ Barriers barriers;
  auto *ring =
      reinterpret_cast<Stage *>(memory + -hopper::shared_address(memory) % swizzle_alignment);
  if (threadIdx.x < stages) {
    barriers.filled[threadIdx.x].init(1);
    barriers.freed[threadIdx.x].init(cluster_blocks * multiplying_warps);
  }
  const DigitCounts needed = digits.needed();
  hopper::sync_cluster();

  Turn turn;
  const auto for_each_work_tile = [&](auto handle) {
    for (unsigned i = blockIdx.x / cluster_blocks; i < schedule.work_tiles();
         i += gridDim.x / cluster_blocks) {
      const WorkTile work = schedule.work_tile(i, needed);
      if (!work.is_empty()) handle(work);
    }
  };
  if (threadIdx.x < multiplying_warps * warp_size) {
    for_each_work_tile([&](const WorkTile &work) {
      multiply_work(product, work, Steps<Word<P>>(needed, work), ring, barriers, turn);
    });
  } else if (threadIdx.x % warp_size == 0) {
    for_each_work_tile([&](const WorkTile &work) {
      fetch_work(digits, work, Steps<Word<P>>(needed, work), ring, barriers, turn);
    });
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
cudaError_t multiply_with_wgmma(const P &product, void *workspace, cudaStream_t stream) {
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {cluster_blocks, 1, 1};
  cudaLaunchConfig_t launch{dim3(cluster_blocks), dim3(threads), shared_bytes, stream, &cluster, 1};
  int clusters = 0;
  RETURN_IF_FAILED(allow_shared_bytes(multiply<P>, shared_bytes));
  RETURN_IF_FAILED(cudaOccupancyMaxActiveClusters(&clusters, multiply<P>, &launch));
  if (clusters == 0) return cudaErrorLaunchOutOfResources;

  const Digits digits(workspace, product, tile);
  const Schedule schedule(digits, tile, clusters, longest_share<Word<P>>);
  RETURN_IF_FAILED(split_into_digits(product, digits, schedule, stream));
  launch.gridDim.x = cluster_blocks * std::min<unsigned>(clusters, schedule.work_tiles());
  return cudaLaunchKernelEx(&launch, multiply<P>, product, digits, schedule);
}

template cudaError_t multiply_with_wgmma(const Product &, void *, cudaStream_t);
template cudaError_t multiply_with_wgmma(const ProductI64 &, void *, cudaStream_t);

}  // namespace cudalabs::matmul
