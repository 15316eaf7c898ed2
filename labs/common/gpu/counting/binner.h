// A binner turns a sample, or a pair of them, into a slot. Counting is the same for every binner.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/gpu/host_device.h"

namespace cudalabs {

// The slots are the bins, and then this many more for samples that are counted apart.
constexpr uint32_t reject_slots = 2;

// What a binner's quick `guess` gives when only a call of the binner itself can tell.
constexpr uint32_t unsure = UINT32_MAX;

template <class T, bool Paired>
struct BinnerOf {
  using Sample = T;
  static constexpr bool paired = Paired;

  // A binner may be quicker with a table in shared memory, which a block's threads fill together.
  uint32_t lookup_words() const { return 0; }
  HOST_DEVICE void make_lookup(void * /*memory*/, unsigned /*thread*/, unsigned /*threads*/) {}
};

// `height` rows of `width` samples, which start `pitch` samples apart.
struct SampleRows {
  const void *values;
  const void *paired;  // Laid out alike; only for a paired binner.
  size_t width, height, pitch;
};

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
