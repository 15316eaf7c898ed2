// A and B as signed base-256 digits, laid out for the int8 tensor cores.
//
// Write A as the sum of A_i 256^i, where each A_i is a matrix of signed bytes, and B likewise. Then
// A B is the sum of A_i B_j 256^(i + j). Modulo 2^32 the pairs with i + j > 3 vanish, which leaves
// ten products of bytes.
//
// Small values need fewer. Values from -128 to 127 have one digit, and need one product. Values
// from -32896 to 32639 have two digits, and need four products.
//
// An int64 has eight digits. Modulo 2^64 the pairs with i + j > 7 vanish, which leaves 36 products.
// A narrower result needs fewer: three products for 16 bits, and one for 8.
#pragma once

#include "common/gpu/early_launch.cuh"
#include "matmul/library/methods.h"

namespace cudalabs::matmul {

template <class Word>
constexpr unsigned max_digits = sizeof(Word);
constexpr unsigned slice_bytes = 128;  // K is cut into slices of this many elements.
constexpr unsigned patch_rows = 64;    // A patch is this many rows of one slice.

// The offset of a row's byte number `byte`, among rows of one slice. Each row's 16-byte chunks are
// permuted by the row's number, so that a column of chunks covers every bank of shared memory. This
// is wgmma's 128-byte swizzle.
__device__ inline unsigned swizzled(unsigned row, unsigned byte) {
  return row * slice_bytes + (byte ^ row % 8 * 16);
}

// Packs byte number `byte` of each of four words into one word.
__device__ inline uint32_t gather_byte(const uint32_t (&words)[4], unsigned byte) {
  const unsigned pick = byte * 0x11 + 0x40;
  return __byte_perm(__byte_perm(words[0], words[1], pick), __byte_perm(words[2], words[3], pick),
                     0x5410);
}

// The digits of one operand, with K along its rows: A, or the transpose of B. They are stored by
// digit, then by slice, then by row, so that any tile is contiguous. Rows and slices are padded
// with zeros.
struct DigitPlanes {
  int8_t *bytes;
  uint8_t *patch_digits;  // How many digits each patch needs.
  unsigned rows, slices;
  unsigned count;  // The digits that there is room for.

  __host__ __device__ size_t patches() const { return size_t{rows / patch_rows} * slices; }

  __device__ int8_t *at(unsigned digit, unsigned slice, size_t row) const {
    return bytes + ((size_t{digit} * slices + slice) * rows + row) * slice_bytes;
  }
};

inline unsigned slices_of(const AnyProduct &product) {
  return ceil_div(std::max<size_t>(product.k, 1), slice_bytes);
}

// How many digits the values of A and of B need, and how many of C's must be right.
struct DigitCounts {
  unsigned a, b, c;
};

// The digits of both operands. The constructor lays them out in a workspace of digit_bytes().
struct Digits {
  // Rows are padded to a multiple of `tile`. `planes` is as for digit_bytes.
  Digits(void *workspace, const AnyProduct &product, unsigned tile, unsigned planes = 0,
         bool may_share = true);

  DigitPlanes a, b;
  unsigned exact_digits;
  bool are_shared;   // B is the transpose of A, and so has the same digits.
  unsigned *counts;  // For A and for B.
  const uint32_t *is_done = nullptr;
  // For a speculation that the planes are enough. It becomes zero if a value needs more.
  uint32_t *all_fit = nullptr;

  __host__ __device__ unsigned patches_to_split() const {
    return a.patches() + (are_shared ? 0 : b.patches());
  }
  __host__ __device__ bool are_single() const { return a.count == 1 && b.count == 1; }

  // The rest are for kernels that run after split_into_digits.
  __device__ bool are_unwanted() const {
    return is_set(is_done) || (all_fit != nullptr && *all_fit == 0);
  }

  // A whole warp calls this.
  __device__ DigitCounts needed() const {
    if (are_single()) return {1, 1, exact_digits};
    if (!is_small()) return {counts[0], counts[are_shared ? 0 : 1], exact_digits};
    return {most_digits(a, threadIdx.x % warp_size, warp_size),
            most_digits(b, threadIdx.x % warp_size, warp_size), exact_digits};
  }

  // For a small product, all digits are written, needed or not, and each warp works out needed() by
  // itself. Both cost less than launching one more kernel.
  __host__ __device__ bool is_small() const { return a.patches() + b.patches() <= 512; }

  // The most digits that any of the patches `first`, `first + stride` and so on needs, over all
  // lanes of the warp.
  static __device__ unsigned most_digits(const DigitPlanes &planes, size_t first, size_t stride) {
    unsigned most = 1;
#pragma unroll 4
    for (size_t i = first; i < planes.patches(); i += stride)
      most = max(most, planes.patch_digits[i]);
    for (int step = 1; step < int{warp_size}; step *= 2)
      most = max(most, __shfl_xor_sync(all_lanes, most, step));
    return most;
  }
};

class Schedule;

// Writes the digits. To save a launch, it also clears those tiles of C that the schedule splits
// along K.
template <class Word>
cudaError_t split_into_digits(const AnyProduct &product, const Digits &digits,
                              const Schedule &schedule, cudaStream_t stream);

}  // namespace cudalabs::matmul
