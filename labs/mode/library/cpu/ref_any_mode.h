// The scalar references for int64, and for arrays of any type.
#pragma once

#include <vector>

#include "common/include/cudalabs/mode.h"

cudalabs::ModeI64 ref_mode_i64(const int64_t *values, size_t size);

namespace cudalabs::mode {

// A long double holds every number of every type exactly.
struct ValueCount {
  long double value;
  uint64_t count;
};

// Of one series, in ascending order. All NaNs come last, as one value.
std::vector<ValueCount> ref_unique_counts(const Numbers &values, const Shape &shape,
                                          size_t series = 0);
ValueCount ref_array_mode(const Numbers &values, const Shape &shape, size_t series, Nans nans);

}  // namespace cudalabs::mode
