// Multiplies the digits of A and B (digits.cuh) with `mma`, which every tensor core has.
//
// A block of four warps owns a tile of 64 by 64 of C, and each warp 32 by 32 of that. All the
// products of digits add up in one set of registers (levels.cuh).
//
// The block copies its operands into a ring of three stages in shared memory, two steps ahead of
// the one that it multiplies. From sm_80 on the copies are asynchronous, so loading overlaps
// multiplying. The tiles are small, so even a product of middling size fills the GPU.
#include <cuda_pipeline.h>

#include "matmul/library/tensor/levels.cuh"
#include "matmul/library/tensor/mma.cuh"
#include "matmul/library/tensor/schedule.cuh"

namespace cudalabs::matmul {
namespace {

constexpr unsigned tile = mma_tile;
constexpr unsigned warp_tile = 32;
constexpr unsigned threads = (tile / warp_tile) * (tile / warp_tile) * warp_size;
constexpr unsigned stages = 3;
constexpr unsigned resident = 4;  // Blocks per SM, where shared memory allows.

// The instruction works on groups of 8 rows. Four lanes share a row of A, of B or of the sums.
constexpr unsigned groups = warp_tile / 8;
using Sums = uint32_t[groups][groups][2];

struct Stage {
  alignas(uint4) int8_t a[tile * slice_bytes];
  alignas(uint4) int8_t b[tile * slice_bytes];
};

// Adds one stage's product to the warp's sums. `a_row` and `b_row` are this lane's first rows. The
// terms of K may come in any order, so each lane simply takes 32 adjacent bytes of its rows.
__device__ void multiply_stage(const Stage &stage, unsigned a_row, unsigned b_row, Sums &sums) {
#pragma unroll
  for (unsigned half = 0; half < 2; ++half) {
    const unsigned byte = threadIdx.x % 4 * 32 + half * 16;
    uint4 a[groups], b[groups];
#pragma unroll
    for (unsigned i = 0; i < groups; ++i) {
      a[i] = *reinterpret_cast<const uint4 *>(stage.a + swizzled(a_row + 8 * i, byte));
      b[i] = *reinterpret_cast<const uint4 *>(stage.b + swizzled(b_row + 8 * i, byte));
    }
#pragma unroll
    for (unsigned i = 0; i < groups; i += 2) {
#pragma unroll
      for (unsigned j = 0; j < groups; ++j) {
        mma<true>(sums[i][j], sums[i + 1][j], {a[i].x, a[i].y}, {a[i + 1].x, a[i + 1].y},
                  {b[j].x, b[j].y});
        mma<true>(sums[i][j], sums[i + 1][j], {a[i].z, a[i].w}, {a[i + 1].z, a[i + 1].w},
                  {b[j].z, b[j].w});
      }
    }
  }
}

__device__ void start_copy(int8_t *to, const int8_t *from) {
#pragma unroll
  for (unsigned start = 0; start < tile * slice_bytes; start += threads * sizeof(uint4)) {
    const unsigned at = start + threadIdx.x * sizeof(uint4);
    __pipeline_memcpy_async(to + at, from + at, sizeof(uint4));
  }
}

template <class Word>
__global__ void __launch_bounds__(threads, resident)
    multiply_digits(AnyProduct product, Digits digits, Schedule schedule) {
  __shared__ Stage ring[stages];
  wait_for_last_kernel();
  if (digits.are_unwanted()) return;
  const DigitCounts needed = digits.needed();
  const WorkTile work = schedule.work_tile(blockIdx.x, needed);
  if (work.is_empty()) return;
  Steps<Word> steps(needed, work);

  auto copies = steps;
  const auto copy_next_into = [&](Stage &stage) {
    if (!copies.done()) {
      start_copy(stage.a, copies.a(digits, work.row));
      start_copy(stage.b, copies.b(digits, work.column));
      copies.advance();
    }
    __pipeline_commit();
  };
  for (unsigned stage = 0; stage + 1 < stages; ++stage) copy_next_into(ring[stage]);

  const unsigned warp = threadIdx.x / warp_size;
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned warp_row = warp / (tile / warp_tile) * warp_tile;
  const unsigned warp_column = warp % (tile / warp_tile) * warp_tile;
  Sums sums = {};
  auto &all_sums = reinterpret_cast<uint32_t (&)[groups * groups * 2]>(sums);
  Levels<Word, groups * groups * 2> levels;
  for (unsigned stage = 0; !steps.done(); stage = (stage + 1) % stages) {
    __pipeline_wait_prior(stages - 2);
    __syncthreads();  // This step's copy has landed, and the last step's stage is free.
    copy_next_into(ring[(stage + stages - 1) % stages]);
    multiply_stage(ring[stage], warp_row + lane / 4, warp_column + lane / 4, sums);
    if (!steps.advance() && !steps.done()) levels.start(steps.level(), all_sums);
  }

#pragma unroll
  for (unsigned i = 0; i < groups; ++i) {
    const auto sum_at = [&](unsigned j, unsigned e) {
      return levels.element(steps.top_level(), all_sums, (i * groups + j) * 2 + e);
    };
    work.put_row<groups>(product, work.row + warp_row + 8 * i + lane / 4,
                         work.column + warp_column + lane % 4 * 2, sum_at);
  }
}

template <class Word>
cudaError_t split_and_multiply(const AnyProduct &product, const Digits &digits, unsigned workers,
                               cudaStream_t stream) {
  const Schedule schedule(product, tile, workers, longest_share<Word>);
  RETURN_IF_FAILED(split_into_digits<Word>(product, digits, schedule, stream));
  return launch_early(multiply_digits<Word>, schedule.work_tiles(), threads, 0, stream, product,
                      digits, schedule);
}

}  // namespace

// A long K needs several blocks on each SM, to keep enough loads in flight.
template <class Word>
cudaError_t multiply_with_mma(const AnyProduct &product, void *workspace, cudaStream_t stream) {
  const unsigned workers = multiprocessor_count() * (product.k >= 1 << 15 ? resident : 1);
  return split_and_multiply<Word>(product, Digits(workspace, product, tile), workers, stream);
}

cudaError_t multiply_if_few_digits(const AnyProduct &product, void *workspace,
                                   cudaStream_t stream) {
  Digits digits(static_cast<std::byte *>(workspace) + speculation_bytes, product, tile, few_digits);
  digits.all_fit = static_cast<uint32_t *>(workspace);
  RETURN_IF_FAILED(cudaMemsetAsync(digits.all_fit, 1, sizeof *digits.all_fit, stream));
  RETURN_IF_FAILED(cudaMemset2DAsync(product.c, product.ldc * sizeof(uint64_t), 0,
                                     product.n * sizeof(uint64_t), product.m, stream));
  RETURN_IF_FAILED(
      split_and_multiply<uint64_t>(product, digits, multiprocessor_count() * resident, stream));
  return multiply_in_registers<uint64_t>(product, stream, digits.all_fit);
}

template cudaError_t multiply_with_mma<uint32_t>(const AnyProduct &, void *, cudaStream_t);
template cudaError_t multiply_with_mma<uint64_t>(const AnyProduct &, void *, cudaStream_t);

}  // namespace cudalabs::matmul
