// A binner is a function object that maps a sample, or a pair of samples, to a slot. A slot is the
// index of a counter. The counting kernels of this folder work with any binner.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "common/numbers/view.h"

namespace cudalabs {

// The first slots are the bins. After them come this many slots for rejects, which are the samples
// that belong in no bin.
constexpr uint32_t reject_slots = 2;

// A binner may also have a faster `guess`. It returns this if the full binner must decide.
constexpr uint32_t unsure = UINT32_MAX;

// The base class of every binner.
template <class T, bool Paired>
struct BinnerOf {
  using Sample = T;
  static constexpr bool paired = Paired;

  // A binner that is faster with a lookup table in shared memory redefines these two. The threads
  // of a block fill the table together. It may also have a `look_up`, which needs that table.
  uint32_t lookup_words() const { return 0; }
  HOST_DEVICE void make_lookup(void * /*memory*/, unsigned /*thread*/, unsigned /*threads*/) {}
};

// A bin for each of `bins` integers, from `low` on. All others go to the slot after the bins.
template <class T>
struct RangeBinner : BinnerOf<T, false> {
  using Wide = std::common_type_t<T, uint32_t>;
  Wide low;
  uint32_t bins;

  HOST_DEVICE uint32_t operator()(Wide value) const { return std::min(value - low, Wide{bins}); }
};

// `height` rows of `width` samples, which start `pitch` samples apart.
struct SampleRows {
  const void *values;
  const void *paired;  // Only for a paired binner. It has the same layout as `values`.
  size_t width, height, pitch;

  size_t size() const { return height * width; }
};

// The view as rows, if it is one series that lies so.
inline std::optional<SampleRows> as_rows(const View &view) {
  const auto &[size, axes, lengths, strides] = view.series;
  if (view.batch.size != 1) return std::nullopt;
  if (view.series.is_contiguous() || size == 0) return {{view.data, nullptr, size, 1, size}};
  const size_t width = axes == 1 ? 1 : size_t{lengths[0]};
  const ptrdiff_t pitch = strides[axes - 1];
  if (axes > 2 || (axes == 2 && strides[0] != 1) || pitch < static_cast<ptrdiff_t>(width))
    return std::nullopt;
  return {{view.data, nullptr, width, size / width, static_cast<size_t>(pitch)}};
}

// Whether vector loads cover nearly all of the rows. A Tiling reads the rest slowly.
inline bool has_long_rows(const SampleRows &rows, NumberType type) {
  return rows.height == 1 || rows.width * number_bytes(type) >= 512;
}

// Calls `work` with the sample, or the pair, that lies `index` samples from the first.
template <class Binner, class Work>
HOST_DEVICE uint32_t with_sample_at(const SampleRows &samples, size_t index, const Work &work) {
  using Sample = typename Binner::Sample;
  const Sample value = static_cast<const Sample *>(samples.values)[index];
  if constexpr (Binner::paired) {
    return work(value, static_cast<const Sample *>(samples.paired)[index]);
  } else {
    return work(value);
  }
}

}  // namespace cudalabs
