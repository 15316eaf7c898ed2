// Adds chunk after chunk of samples to exact counts, with one of the lab's variants.
#pragma once

#include "common/io/chunk_runner.h"
#include "histogram/tool/general_variants.h"
#include "ref_2dhisto.h"

namespace cudalabs::histogram {

constexpr size_t lab_bins = size_t{HISTO_HEIGHT} * HISTO_WIDTH;

class Counter {
 public:
  // These have a namesake among the general variants. The others, the rungs and CUB, count only IDs
  // into the lab's bins, which stop at 255 in each chunk.
  static bool takes_any_bins(const Variant &variant) {
    return variant.backend == Backend::cpu || variant.name == "opt";
  }

  Counter(const Variant &variant, const Binning &binning);

  void add(const Samples &chunk);
  std::vector<uint64_t> finish(Rejected &rejected);

 private:
  const Variant &variant_;
  Binning binning_;
  std::vector<uint64_t> totals_;       // The two words of a Rejected, and then the counts.
  std::optional<ChunkRunner> runner_;  // Sized by the first chunk, which is the longest.
};

}  // namespace cudalabs::histogram
