// The general histogram's table of variants. The lab's own table is for its 1024 saturating bins.
#pragma once

#include "common/cli/variant.h"
#include "common/include/cudalabs/general_histogram.h"

namespace cudalabs::histogram {

// What a Call does not say. Its sizes are the height, the width and the pitch. A second input is
// the paired samples. The output is a Rejected, and then the counts.
struct GeneralForm {
  SampleType type;
  Binning binning;
  bool saturating = false;
  bool accumulate = false;

  Samples samples_of(const Call &call) const {
    return {type, call.inputs[0], call.inputs[1], call.sizes[1], call.sizes[0], call.sizes[2]};
  }
  Counts counts_at(void *output) const {
    auto *rejected = static_cast<Rejected *>(output);
    if (saturating)
      return {nullptr, reinterpret_cast<uint8_t *>(rejected + 1), rejected, accumulate};
    return {reinterpret_cast<uint64_t *>(rejected + 1), nullptr, rejected, accumulate};
  }
  size_t output_bytes() const {
    return sizeof(Rejected) + binning.bins() * (saturating ? 1 : sizeof(uint64_t));
  }
};

// `ref`, `cpu` and `opt`.
Variants general_variants(const GeneralForm &form);

Variant general_on_gpu(const char *name, const GeneralForm &form, decltype(gpu_histogram) *kernel,
                       size_t (*workspace_bytes)(size_t bins, size_t samples));

}  // namespace cudalabs::histogram
