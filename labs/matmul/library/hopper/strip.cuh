// Loads int32 values and packs them as bytes, for wgmma_bytes.cu.
//
// One warp packs one strip: 32 rows of A, or 32 columns of B, over one slice of K.
#pragma once

#include "matmul/library/load_or_zero.cuh"
#include "matmul/library/tensor/digits.cuh"

namespace cudalabs::matmul {

constexpr unsigned strip_rows = warp_size;
constexpr unsigned strip_bytes = strip_rows * slice_bytes;

// How far a value lies above the least byte, which is -128 or 0. The value fits in a byte if this
// is at most 255. For a smaller value, the result wraps and so is huge.
__device__ inline uint32_t above_least(uint32_t value, bool is_signed) {
  return value + (is_signed ? 128 : 0);
}

// Where a strip lies in its matrix. It may hang over the matrix's edges.
template <bool IsB>
struct Strip {
  __device__ Strip(const Product &product, unsigned first_row, unsigned slice)
      : row_step(IsB ? 1 : product.lda),
        k_step(IsB ? product.ldb : 1),
        corner((IsB ? product.b : product.a) + first_row * row_step + slice * k_step * slice_bytes),
        rows(static_cast<int>((IsB ? product.n : product.m) - first_row)),
        terms(static_cast<int>(product.k - size_t{slice} * slice_bytes)) {}

  // Prefetches the strip into the L2 cache, in lines of 32 values.
  __device__ void prefetch() const {
#pragma unroll
    for (unsigned i = 0; i < 4; ++i) {
      const int line = i * warp_size + threadIdx.x % warp_size;
      const int row = IsB ? 0 : line / 4, k = IsB ? line : line % 4 * 32;
      if (row < rows && k < terms) prefetch_to_l2(corner + row * row_step + k * k_step);
    }
  }

  size_t row_step, k_step;
  const int32_t *corner;
  int rows, terms;  // From the corner to the edges.
};

// A strip's values, in a warp's registers. The terms of K are in the same order as in
// tensor/digits.cu, so that the loads are coalesced.
template <bool IsB>
class StripValues {
 public:
  // Starts the loads. A warp has little time for each, so only the last slice checks its bounds.
  __device__ void load(const Strip<IsB> &strip) {
    if (strip.terms >= int{slice_bytes}) {
      load_each(strip, [](int /*k*/, const int32_t *at) { return __ldg(at); });
    } else {
      load_each(strip, [&](int k, const int32_t *at) { return load_or_zero(k < strip.terms, at); });
    }
  }

  // Whether all of this lane's values fit in bytes.
  __device__ bool are_bytes(bool is_signed) const {
    uint32_t bits = 0;
#pragma unroll
    for (unsigned i = 0; i < slice_bytes; ++i) bits |= above_least(quads_[i / 4][i % 4], is_signed);
    return bits <= UINT8_MAX;
  }

  // Stores the values' low bytes as swizzled rows in shared memory.
  __device__ void store_bytes(int8_t *rows) const {
    const auto word = [&](unsigned i) { return gather_byte(quads_[i], 0); };
#pragma unroll
    for (unsigned i = 0; i < warp_size; i += IsB ? 4 : 1) {
      if constexpr (IsB) {
        const uint4 words{word(i), word(i + 1), word(i + 2), word(i + 3)};
        *reinterpret_cast<uint4 *>(rows + swizzled(lane(), 4 * i)) = words;
      } else {
        *reinterpret_cast<uint32_t *>(rows + swizzled(i, 4 * lane())) = word(i);
      }
    }
  }

 private:
  __device__ static int lane() { return static_cast<int>(threadIdx.x % warp_size); }

  // Past the matrix's last row, that row is loaded again. The extra products lie outside C, and are
  // never stored.
  template <class Load>
  __device__ void load_each(const Strip<IsB> &strip, Load load_one) {
    const int32_t *at = strip.corner + (IsB ? min(lane(), strip.rows - 1) : lane());
#pragma unroll
    for (int i = 0; i < int{warp_size}; ++i) {
#pragma unroll
      for (int j = 0; j < 4; ++j)
        quads_[i][j] = load_one((IsB ? i : lane()) + 32 * j, at + strip.k_step * 32 * j);
      if (IsB || i + 1 < strip.rows) at += IsB ? strip.k_step : strip.row_step;
    }
  }

  uint32_t quads_[warp_size][4] = {};
};

}  // namespace cudalabs::matmul
