// What a few thousand of the values suggest about all of them.
#pragma once

#include "mode/library/mode_call.cuh"
#include "mode/library/sample_places.h"

namespace cudalabs::mode {

struct Sample {
  int64_t least, greatest;
  int64_t favourite;  // Very likely the sample's own mode.
  uint32_t favourite_hits;
  // Values that were seen to occur once. Of all different ones, about 60% are.
  uint32_t singletons;
  bool rises, falls;            // From one value to a later one.
  bool thin_below, thin_above;  // Few values lie near that end of the range.
  // Most of a second sample, at places that nobody can foresee, lay outside the first one's range.
  bool is_misleading;
};

template <class Value>
cudaError_t take_sample(const ModeCall<Value> &call, Sample &sample);

}  // namespace cudalabs::mode
