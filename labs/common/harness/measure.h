// How `bench` times one variant on one problem.
#pragma once

#include "common/harness/lab.h"

namespace cudalabs {

// Microseconds a call.
struct Measurement {
  double median_us;
  double min_us;
  double max_us;
};

// Checks the variant, warms up, times batches of calls and checks again. Without `batches`, it
// takes as many as fit a short time. Throws WrongResult when a check fails.
Measurement measure(const Variant &variant, const Problem &problem, std::optional<size_t> batches);

}  // namespace cudalabs
