// A and B as signed base-256 digits, laid out for the int8 tensor cores.
//
// With A = sum of A_i 256^i and B likewise, A B = sum of A_i B_j 256^(i + j). Modulo 2^32 the pairs
// with i + j > 3 vanish, which leaves ten products of bytes. Values from -128 to 127 have one digit
// and need one product; those from -32896 to 32639 have two and need four.
//
// An int64 has eight digits, and modulo 2^64 the pairs with i + j > 7 vanish, which leaves 36.
#pragma once

#include "common/gpu/launch.cuh"
#include "common/include/cudalabs/product.h"
#include "common/include/cudalabs/product_i64.h"
#include "matmul/library/any_product.h"
#include "matmul/library/byte_trial.cuh"

namespace cudalabs::matmul {

template <class Word>
constexpr unsigned max_digits = sizeof(Word);
constexpr unsigned slice_bytes = 128;  // K is cut into slices of this many elements.
constexpr unsigned patch_rows = 64;    // One block splits this many rows of one slice.

// Where byte `byte` of a row lies among rows of one slice. Each row's 16-byte pieces are shuffled
// by its number, so that a column of pieces covers every bank. This is wgmma's 128-byte swizzle.
__device__ inline unsigned swizzled(unsigned row, unsigned byte) {
  return row * slice_bytes + (byte ^ row % 8 * 16);
}

// Byte number `byte` of each of four words.
__device__ inline uint32_t gather_byte(const uint32_t (&words)[4], unsigned byte) {
  const unsigned pick = byte * 0x11 + 0x40;
  return __byte_perm(__byte_perm(words[0], words[1], pick), __byte_perm(words[2], words[3], pick),
                     0x5410);
}

// One operand, with K along its rows: A, or the transpose of B. It is stored by digit, then slice,
// then row, so that any tile is one run of bytes. Rows and slices are padded with zeros.
struct DigitPlanes {
  int8_t *bytes;
  uint8_t *patch_digits;  // How many digits each patch needs.
  unsigned rows, slices;

  __host__ __device__ size_t patches() const { return size_t{rows / patch_rows} * slices; }

  __device__ int8_t *at(unsigned digit, unsigned slice, size_t row) const {
    return bytes + ((size_t{digit} * slices + slice) * rows + row) * slice_bytes;
  }
};

struct DigitCounts {
  unsigned a, b;
};

// Lies in a workspace.
struct Digits {
  // Rows are padded to a multiple of `tile`.
  template <class P>
  static size_t bytes(size_t m, size_t n, size_t k, unsigned tile);
  template <class P>
  Digits(void *workspace, const P &product, unsigned tile);

  DigitPlanes a, b;
  DigitCounts *counts;
  const ByteTrial *trial = nullptr;  // If it has succeeded, no digits are made.

  // How many digits A and B need. A whole warp calls this, in a kernel after split_into_digits.
  __device__ DigitCounts needed() const {
    if (!is_small()) return *counts;
    return {most_digits(a, threadIdx.x % warp_size, warp_size),
            most_digits(b, threadIdx.x % warp_size, warp_size)};
  }

  // A small product writes all its digits, and leaves each warp to find the range: both cost less
  // than the launches that would avoid them.
  __host__ __device__ bool is_small() const { return a.patches() + b.patches() <= 512; }

  // The most that any patch needs, of those that this warp looks at.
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

// To save a launch, this also clears the schedule's shared tiles.
template <class P>
cudaError_t split_into_digits(const P &product, const Digits &digits, const Schedule &schedule,
                              cudaStream_t stream);

}  // namespace cudalabs::matmul
