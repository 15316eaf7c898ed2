// How a thread of any_arrays.cu loads a batch of numbers, whose type and layout vary at run time.
#pragma once

#include "common/gpu/launch.cuh"
#include "histogram/library/binning/scale.h"

namespace cudalabs::histogram {

constexpr unsigned lane_samples = 8;

struct LaneBits {
  uint64_t of[lane_samples];
};

// Loads a batch of a series that has several axes. It is not inlined, so that there is only one
// copy of it.
static __device__ __noinline__ LaneBits gather(const View &view, size_t series, size_t first,
                                               uint32_t step, uint32_t left) {
  const Axes &axes = view.series;
  const size_t column = first - axes.lengths[0].into(first) * axes.lengths[0];
  const bool is_in_one_row = column + lane_samples * step <= axes.lengths[0];
  const ptrdiff_t start = axes.offset(first), hop = step * axes.strides[0];
  ptrdiff_t offsets[lane_samples];
#pragma unroll
  for (unsigned i = 0; i < lane_samples; ++i)
    offsets[i] = is_in_one_row ? start + i * hop : axes.offset(first + i * step);
  const ptrdiff_t of_series = view.batch.offset(series);
  LaneBits bits;
  with_bits(view, [&](const auto *array) {
#pragma unroll
    for (unsigned i = 0; i < lane_samples; ++i)
      bits.of[i] = i * step < left ? __ldg(array + of_series + offsets[i]) : 0;
  });
  return bits;
}

// Loads a batch and converts it to `Wide`. `load_all` does that loading, for the array's own type.
template <class Wide, class LoadAll>
__device__ void load_widened(const View &view, Wide (&wide)[lane_samples],
                             const LoadAll &load_all) {
  with_numbers(view, [&]<class T>(const T *array) {
    if constexpr (widens_to<T, Wide>) {
      __builtin_assume(__isGlobal(array));
      T narrow[lane_samples];
      load_all(array, narrow);
#pragma unroll
      for (unsigned i = 0; i < lane_samples; ++i) wide[i] = narrow[i];  // NOLINT(*-char-misuse)
    }
  });
}

// One thread's samples: those from `first` on, `step` apart, of one series.
struct LaneBatch {
  size_t series, first;
  uint32_t step;
  uint32_t left;  // The samples from `first` to the end of the series, or else plenty.

  __device__ bool has(unsigned i) const { return i * step < left; }

  template <class Wide>
  __device__ void load(const View &view, Wide (&wide)[lane_samples]) const {
    if (view.series.count == 1) {
      const ptrdiff_t start = view.batch.offset(series) + first * view.series.strides[0];
      const ptrdiff_t hop = step * view.series.strides[0];
      return load_widened(view, wide, [&]<class T>(const T *array, auto &narrow) {
#pragma unroll
        for (unsigned i = 0; i < lane_samples; ++i)
          narrow[i] = has(i) ? array[start + i * hop] : T{};
      });
    }
    const LaneBits bits = gather(view, series, first, step, left);
    load_widened(view, wide, [&](const auto *array, auto &narrow) {
#pragma unroll
      for (unsigned i = 0; i < lane_samples; ++i) memcpy(&narrow[i], &bits.of[i], sizeof *array);
    });
  }
};

// The same for arrays without gaps, with a step of 32. `first` counts from the array's start.
struct PlainBatch {
  size_t first;
  uint32_t left;
  uint32_t stride;  // To the thread's next batch, which the warp prefetches.

  __device__ bool has(unsigned i) const { return i * warp_size < left; }

  template <class Wide>
  __device__ void load(const View &view, Wide (&wide)[lane_samples]) const {
    load_widened(view, wide, [&]<class T>(const T *array, auto &narrow) {
#pragma unroll
      for (unsigned i = 0; i < lane_samples; ++i)
        narrow[i] = has(i) ? array[first + i * warp_size] : T{};
      const uint32_t ahead = stride + threadIdx.x % warp_size * (lane_samples - 1);
      if (ahead < left) prefetch_to_l2(array + first + ahead);
    });
  }
};

}  // namespace cudalabs::histogram
