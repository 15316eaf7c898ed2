// Adds chunk after chunk of samples to exact counts, with one of the lab's variants.
#pragma once

#include "common/gpu/resources.h"
#include "common/harness/lab.h"
#include "histogram/engine/job.h"

namespace cudalabs::histogram {

class Counter {
 public:
  // The counts of the rungs and of CUB stop at 255 in each chunk, and only the lab's bins suit
  // them.
  static bool is_engine(const Variant &variant);

  Counter(const Variant &variant, const Binning &binning);

  void add(const Samples &chunk);

  // The counts, and then the two of a Rejected.
  std::vector<uint64_t> finish();

 private:
  struct OnGpu {
    Stream stream;
    Memory values, paired, totals, workspace;
  };

  Counts counts_at(uint64_t *totals) const;
  void add_on_gpu(const Samples &chunk);
  void add_by_lab_kernel(const Samples &chunk);

  const Variant &variant_;
  Binning binning_;
  std::vector<uint64_t> totals_;
  std::optional<OnGpu> gpu_;  // Sized by the first chunk, which is the longest.
};

}  // namespace cudalabs::histogram
