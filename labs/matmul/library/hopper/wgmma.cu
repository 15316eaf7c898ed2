// Multiplies the digits of A and B (tensor/digits.cuh) with Hopper's `wgmma` (wgmma_planes.cuh).
// All the products of digits add up in one set of registers (tensor/levels.cuh).
#include "matmul/library/hopper/wgmma_planes.cuh"
#include "matmul/library/tensor/levels.cuh"

namespace cudalabs::matmul {
namespace {

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
template <class Word>
__global__ void __launch_bounds__(plane_threads, 1)
    multiply_digits(AnyProduct product, Digits digits, Schedule schedule) {
  wait_for_last_kernel();
  if (is_set(digits.is_done)) return;
  const DigitCounts needed = digits.needed();
  multiply_planes(
      digits, schedule, needed, [&](const WorkTile &work) { return Steps<Word>(needed, work); },
      [&](const WorkTile &work, Steps<Word> steps, PlaneRing &ring) {
        hopper::Sums sums = {};
        Levels<Word, std::extent_v<hopper::Sums>> levels;
        while (!steps.done()) {
          levels.start(steps.level(), sums);
          ring.multiply(sums, [&] { return steps.advance(); });
        }
        put_block(product, work,
                  [&](unsigned i) { return levels.element(steps.top_level(), sums, i); });
      });
}
#else
template <class Word>
__global__ void multiply_digits(AnyProduct /*product*/, Digits /*digits*/, Schedule /*schedule*/) {
  __trap();
}
#endif

}  // namespace

// Only the kernel for Hopper has barriers in shared memory. So this tells it from the stub above.
bool has_wgmma() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, multiply_digits<uint32_t>) == cudaSuccess &&
         attributes.binaryVersion == 90 && attributes.sharedSizeBytes > 0;
}

template <class Word>
cudaError_t multiply_with_wgmma(const AnyProduct &product, void *workspace, cudaStream_t stream,
                                const uint32_t *is_done) {
  ClusterLaunch launch = plane_launch(stream);
  unsigned clusters = 0;
  RETURN_IF_FAILED(launch.prepare(multiply_digits<Word>, clusters));

  Digits digits(workspace, product, wgmma_tile);
  digits.is_done = is_done;
  const Schedule schedule(product, wgmma_tile, clusters, longest_share<Word>);
  RETURN_IF_FAILED(split_into_digits<Word>(product, digits, schedule, stream));
  clusters = std::min(clusters, schedule.work_tiles());
  return launch.start(clusters, multiply_digits<Word>, product, digits, schedule);
}

template cudaError_t multiply_with_wgmma<uint32_t>(const AnyProduct &, void *, cudaStream_t,
                                                   const uint32_t *);
template cudaError_t multiply_with_wgmma<uint64_t>(const AnyProduct &, void *, cudaStream_t,
                                                   const uint32_t *);

}  // namespace cudalabs::matmul
