// Splits A and B into digits (digits.cuh), and finds how many digits each needs.
//
// A block takes one patch at a time: 64 rows by 128 terms of K. It cannot know how many digits the
// whole matrix will need, so it writes those that its own patch needs. A second kernel then finds
// the most that any patch needs, and fills the missing digits of the others with zeros.
//
// So A and B are read only once, and a large matrix of small values has only its low digits
// written.
#include "matmul/library/tensor/digits.cuh"

#include "matmul/library/tensor/patch.cuh"
#include "matmul/library/tensor/schedule.cuh"

namespace cudalabs::matmul {
namespace {

// Packs digit number `digit` of each of four values into one word.
__device__ uint32_t gather_digit(const uint32_t *quad, unsigned digit) {
  return gather_byte({quad[0], quad[1], quad[2], quad[3]}, digit);
}

__device__ uint32_t gather_digit(const uint64_t *quad, unsigned digit) {
  const auto half = [&](unsigned i) -> uint32_t { return digit < 4 ? quad[i] : quad[i] >> 32; };
  return gather_byte({half(0), half(1), half(2), half(3)}, digit % 4);
}

template <class Word>
__device__ void split_patch(const AnyProduct &product, const Digits &digits, bool is_b,
                            unsigned number) {
  const DigitPlanes planes = is_b ? digits.b : digits.a;
  PatchValues<Word> patch(is_b ? product.b : product.a, is_b ? product.n : product.m, product.k,
                          Patch(planes, number));
  Word all_bits = 0;
#pragma unroll
  for (Word &value : patch.values) all_bits |= value = signed_digits(value);
  const unsigned needed =
      digits_in_block(all_bits & ~Word{0} >> 8 * (sizeof(Word) - product.exact_bytes));
  if (threadIdx.x == 0) {
    planes.patch_digits[number] = needed;
    if (needed > planes.count) atomicExch(digits.all_fit, 0);
  }
  for (unsigned digit = 0; digit < (digits.is_small() ? planes.count : min(needed, planes.count));
       ++digit)
    patch.write_plane(planes, digit, [&](const Word *quad) { return gather_digit(quad, digit); });
}

template <class Word>
__global__ void __launch_bounds__(patch_threads, 16 / sizeof(Word))
    split(AnyProduct product, Digits digits, Schedule schedule, unsigned jobs) {
  wait_for_last_kernel();
  if (is_set(digits.is_done)) return;
  if (const volatile uint32_t *all_fit = digits.all_fit) {
    if (__syncthreads_or(threadIdx.x == 0 && *all_fit == 0)) return;
  }
  for_each_job(
      digits, jobs,
      [&](bool is_b, unsigned number) { split_patch<Word>(product, digits, is_b, number); },
      [&](unsigned part) { schedule.clear<Word>(product, part); });
}

// Row 0 of the grid serves A, and row 1 serves B. Every block finds how many digits the matrix
// needs. Then each warp takes one patch at a time, and writes zeros for the digits that it lacks.
__global__ void __launch_bounds__(patch_threads) complete_digits(Digits digits) {
  wait_for_last_kernel();
  if (digits.are_unwanted()) return;
  const DigitPlanes planes = blockIdx.y == 0 ? digits.a : digits.b;
  const unsigned most_here = Digits::most_digits(planes, threadIdx.x, patch_threads);
  const unsigned needed = digits_in_block(uint64_t{1} << 8 * (most_here - 1));
  if (grid_thread() == 0) digits.counts[blockIdx.y] = needed;

  const unsigned lane = threadIdx.x % warp_size;
  for (size_t number = grid_thread() / warp_size; number < planes.patches();
       number += grid_size() / warp_size) {
    const Patch patch(planes, number);
    for (unsigned digit = planes.patch_digits[number]; digit < needed; ++digit) {
      auto *to = reinterpret_cast<uint4 *>(planes.at(digit, patch.slice, patch.first_row));
      for (unsigned i = lane; i < patch_bytes / sizeof(uint4); i += warp_size) to[i] = uint4{};
    }
  }
}

// Any value but a signed byte may carry into one more digit than it has bytes.
DigitPlanes padded_planes(const AnyProduct &product, const Factor &factor, size_t rows,
                          unsigned tile, unsigned planes) {
  const unsigned most =
      std::min(factor.bytes() + (factor.type == NumberType::i8 ? 0 : 1), product.exact_bytes);
  return {nullptr, nullptr, static_cast<unsigned>(round_up(std::max<size_t>(rows, 1), tile)),
          slices_of(product), planes != 0 ? planes : most};
}

size_t plane_bytes(const DigitPlanes &planes) {
  return planes.patches() * patch_bytes * planes.count;
}

}  // namespace

size_t digit_bytes(const AnyProduct &product, unsigned tile, unsigned planes) {
  const DigitPlanes a = padded_planes(product, product.a, product.m, tile, planes);
  const DigitPlanes b = padded_planes(product, product.b, product.n, tile, planes);
  return plane_bytes(a) + plane_bytes(b) + 2 * sizeof(unsigned) + a.patches() + b.patches();
}

Digits::Digits(void *workspace, const AnyProduct &product, unsigned tile, unsigned planes,
               bool may_share)
    : a(padded_planes(product, product.a, product.m, tile, planes)),
      b(padded_planes(product, product.b, product.n, tile, planes)),
      exact_digits(product.exact_bytes),
      are_shared(may_share && product.a == product.b && product.m == product.n) {
  a.bytes = static_cast<int8_t *>(workspace);
  b.bytes = a.bytes + plane_bytes(a);
  counts = reinterpret_cast<unsigned *>(b.bytes + plane_bytes(b));
  a.patch_digits = reinterpret_cast<uint8_t *>(counts + 2);
  b.patch_digits = a.patch_digits + a.patches();
  if (are_shared) b = a;
}

template <class Word>
cudaError_t split_into_digits(const AnyProduct &product, const Digits &digits,
                              const Schedule &schedule, cudaStream_t stream) {
  const unsigned jobs = digits.patches_to_split() + schedule.clearing_blocks();
  // After a speculation, the blocks may have nothing to do. Even such blocks take a microsecond for
  // every 1500, so a long grid is cut to a quarter.
  const bool may_idle = digits.is_done != nullptr || digits.all_fit != nullptr;
  const unsigned blocks = may_idle && jobs > 8192 ? ceil_div(jobs, 4) : jobs;
  RETURN_IF_FAILED(
      launch_early(split<Word>, blocks, patch_threads, 0, stream, product, digits, schedule, jobs));
  if (digits.is_small() || digits.are_single()) return cudaSuccess;
  return launch_early(complete_digits, dim3(multiprocessor_count(), digits.are_shared ? 1 : 2),
                      patch_threads, 0, stream, digits);
}

template cudaError_t split_into_digits<uint32_t>(const AnyProduct &, const Digits &,
                                                 const Schedule &, cudaStream_t);
template cudaError_t split_into_digits<uint64_t>(const AnyProduct &, const Digits &,
                                                 const Schedule &, cudaStream_t);

}  // namespace cudalabs::matmul
