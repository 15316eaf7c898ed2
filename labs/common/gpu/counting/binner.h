// A binner turns a sample, or a pair of them, into a slot. Counting is the same for every binner.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/gpu/host_device.h"

namespace cudalabs {

// The slots are the bins, and then this many more for samples that are counted apart.
constexpr uint32_t reject_slots = 2;

template <class T, bool Paired>
struct BinnerOf {
  using Sample = T;
  static constexpr bool paired = Paired;
};

// `height` rows of `width` samples, which start `pitch` samples apart.
struct SampleRows {
  const void *values;
  const void *paired;  // Laid out alike; only for a paired binner.
  size_t width, height, pitch;
};

// The slot of the sample that lies `index` samples from the first.
template <class Binner>
HOST_DEVICE uint32_t slot_at(const Binner &binner, const SampleRows &samples, size_t index) {
  using Sample = typename Binner::Sample;
  const Sample value = static_cast<const Sample *>(samples.values)[index];
  if constexpr (Binner::paired) {
    return binner(value, static_cast<const Sample *>(samples.paired)[index]);
  } else {
    return binner(value);
  }
}

}  // namespace cudalabs
