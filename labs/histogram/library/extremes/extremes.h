// Finds the least and the greatest number of an array, for a histogram whose range is not given.
//
// Each number is mapped to an unsigned key of the same width, in a way that keeps the order. So
// four loops, one for each width, serve all the types. A NaN's key lies beyond an infinity's. If
// the array has any NaN, one of the two results is therefore a NaN.
#pragma once

#include <cuda_runtime_api.h>

#include <cstring>

#include "histogram/library/job.h"

namespace cudalabs::histogram {

// Maps a number's bits to its key, and back.
template <class Key>
class KeyOrder {
 public:
  explicit KeyOrder(NumberType type)
      : always_flipped_(is_unsigned(type) ? 0 : sign),
        flipped_if_negative_(is_integer(type) ? 0 : sign - 1) {}

  HOST_DEVICE Key key_of(Key bits) const { return flip_if_negative(bits) ^ always_flipped_; }

  // Turns the two keys back into numbers, and writes them to `extremes`.
  void store(uint64_t least_key, uint64_t greatest_key, void *extremes) const {
    const Key bits[] = {flip_if_negative(least_key ^ always_flipped_),
                        flip_if_negative(greatest_key ^ always_flipped_)};
    std::memcpy(extremes, bits, sizeof bits);
  }

 private:
  static constexpr Key sign = Key{1} << (8 * sizeof(Key) - 1);

  HOST_DEVICE Key flip_if_negative(Key bits) const {
    return (bits & sign) != 0 ? bits ^ flipped_if_negative_ : bits;
  }

  Key always_flipped_, flipped_if_negative_;
};

// Writes the least and the greatest number to `extremes`, in the array's own type. `extremes` is in
// host memory. The view is one series, of at least one number.
void cpu_extremes(const View &view, void *extremes);

// The same for an array in device memory. It synchronizes with `stream`.
constexpr size_t gpu_extremes_workspace_bytes = 2 * sizeof(uint64_t);
cudaError_t gpu_extremes(const View &view, void *extremes, void *workspace, cudaStream_t stream);

// Counting IDs needs no exact range beforehand, only enough bins. That saves a pass over the array.
struct IdSurvey {
  uint64_t greatest_in_sample;  // A negative ID reads as a huge one.
  uint64_t bins_in_use;         // One more than the greatest ID. It is 0 if the bins were too few.
};

// Returns 0 if gpu_try_bincount does not take such arrays.
size_t gpu_bincount_workspace_bytes(const Arrays &ids);

// Counts the IDs, unless a sample of them already shows that the bins are too few. It synchronizes
// with `stream`.
cudaError_t gpu_try_bincount(const Arrays &ids, uint64_t *counts, IdSurvey &survey, void *workspace,
                             cudaStream_t stream);

}  // namespace cudalabs::histogram
