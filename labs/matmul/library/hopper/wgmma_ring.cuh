// What the `wgmma` kernels share: their pipeline, their epilogue and their launch.
//
// A block owns 128 by 256 of C. Two warpgroups, of four warps each, multiply 64 rows each. Their
// operands come through a ring of stages in shared memory. Other warps, of this block and of the
// others in its cluster, keep the ring filled (warp specialization).
#pragma once

#include "matmul/library/hopper/instructions.cuh"
#include "matmul/library/tensor/schedule.cuh"

namespace cudalabs::matmul {

constexpr unsigned block_rows = 128, block_columns = 256;
constexpr unsigned warp_rows = 16;
constexpr unsigned multiplying_warps = block_rows / warp_rows;

// One thread's position in the ring. Each thread goes round at its own pace. A stage has two
// barriers: one says that it is filled, and one that it is free again.
template <unsigned Stages>
class Ring {
 public:
  struct Stage {
    int8_t a[block_rows * slice_bytes];
    int8_t b[block_columns * slice_bytes];
  };

  static constexpr unsigned swizzle_alignment = 1024;
  static constexpr unsigned shared_bytes = Stages * sizeof(Stage) + swizzle_alignment;

  // A stage is full after `fillings` arrivals and their bytes. The cluster must synchronize before
  // it uses the ring.
  __device__ Ring(unsigned cluster_blocks, unsigned fillings) : cluster_blocks_(cluster_blocks) {
    extern __shared__ int8_t memory[];
    stages_ =
        reinterpret_cast<Stage *>(memory + -hopper::shared_address(memory) % swizzle_alignment);
    if (threadIdx.x < Stages) {
      barriers().filled[threadIdx.x].init(fillings);
      barriers().freed[threadIdx.x].init(cluster_blocks * multiplying_warps);
    }
  }

  __device__ Stage &stage() const { return stages_[turn_ % Stages]; }
  __device__ hopper::Barrier &filled() const { return barriers().filled[turn_ % Stages]; }
  __device__ void advance() { ++turn_; }

  // Waits until every block of the cluster has freed the stage, since what one block loads goes to
  // several.
  __device__ void wait_until_free() const { barriers().freed[turn_ % Stages].wait(parity() ^ 1); }

  // Multiplies one stage after another into the sums, until `has_more` returns false. It starts a
  // stage's products before it waits for those of the stage before, so the tensor cores are never
  // idle.
  template <bool SignedA = true, bool SignedB = true, class HasMore>
  __device__ void multiply(hopper::Sums &sums, HasMore has_more) {
    const unsigned group_row = threadIdx.x / (4 * warp_size) * (4 * warp_rows);
    hopper::pin(sums);
    for (bool first = true, more = true; more; first = false, more = has_more(), advance()) {
      const uint64_t a = hopper::describe(stage().a + group_row * slice_bytes);
      const uint64_t b = hopper::describe(stage().b);
      filled().wait(parity());
      hopper::open_batch();
#pragma unroll
      for (unsigned byte = 0; byte < slice_bytes; byte += 32)
        hopper::start_product<SignedA, SignedB>(sums, a + byte / 16, b + byte / 16);
      hopper::close_batch();
      hopper::wait_until_running<1>();
      if (!first) free_last_stage();
    }
    hopper::wait_until_running<0>();
    hopper::pin(sums);
    free_last_stage();
  }

 private:
  struct Barriers {
    hopper::Barrier filled[Stages], freed[Stages];
  };

  __device__ static Barriers &barriers() {
    __shared__ Barriers of_block;
    return of_block;
  }

  __device__ unsigned parity() const { return turn_ / Stages % 2; }  // It flips on each lap.

  __device__ void free_last_stage() const {
    const unsigned lane = threadIdx.x % warp_size;
    if (lane < cluster_blocks_) barriers().freed[(turn_ - 1) % Stages].arrive_in(lane);
  }

  Stage *stages_;
  unsigned cluster_blocks_;
  unsigned turn_ = 0;
};

// The epilogue. Writes `Quads` of the thread's quads of sums, from number `first` on, to the
// block's part of C. That starts at `work`'s row and column. `element(i)` is the result of the i-th
// of them.
template <unsigned Quads, class ElementAt>
__device__ void put_quads(const AnyProduct &product, const WorkTile &work, unsigned first,
                          ElementAt element) {
  const unsigned lane = threadIdx.x % warp_size;
  const size_t row = work.row + threadIdx.x / warp_size * warp_rows + lane / 4;
#pragma unroll
  for (unsigned half = 0; half < 2; ++half) {
    work.put_row<Quads>(product, row + 8 * half, work.column + 8 * first + lane % 4 * 2,
                        [&](unsigned i, unsigned e) { return element(4 * i + 2 * half + e); });
  }
}

template <class ElementAt>
__device__ void put_block(const AnyProduct &product, const WorkTile &work, ElementAt element) {
  put_quads<block_columns / 8>(product, work, 0, element);
}

// Launches a kernel in clusters of `blocks` blocks. It starts early, as with launch_early.
class ClusterLaunch {
 public:
  ClusterLaunch(unsigned blocks, unsigned threads, size_t shared_bytes, cudaStream_t stream)
      : blocks_(blocks),
        attributes_{{}, early_start()},
        config_{dim3(blocks), dim3(threads), shared_bytes, stream, attributes_, 2} {
    attributes_[0].id = cudaLaunchAttributeClusterDimension;
    attributes_[0].val.clusterDim = {blocks, 1, 1};
  }
  ClusterLaunch(const ClusterLaunch &) = delete;
  ClusterLaunch &operator=(const ClusterLaunch &) = delete;

  // Sets `resident` to how many clusters can run at once. Returns an error if none can.
  template <class Kernel>
  cudaError_t prepare(Kernel *kernel, unsigned &resident) const {
    int clusters = 0;
    RETURN_IF_FAILED(allow_shared_bytes(kernel, config_.dynamicSmemBytes));
    RETURN_IF_FAILED(cudaOccupancyMaxActiveClusters(&clusters, kernel, &config_));
    resident = clusters;
    return clusters == 0 ? cudaErrorLaunchOutOfResources : cudaSuccess;
  }

  template <class Kernel, class... Arguments>
  cudaError_t start(unsigned clusters, Kernel *kernel, const Arguments &...arguments) {
    config_.gridDim.x = clusters * blocks_;
    return cudaLaunchKernelEx(&config_, kernel, arguments...);
  }

 private:
  unsigned blocks_;
  cudaLaunchAttribute attributes_[2];
  cudaLaunchConfig_t config_;
};

}  // namespace cudalabs::matmul
