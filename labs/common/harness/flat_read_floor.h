// The variant `read`, for a lab whose first input is one run of elements, sizes[0] of them.
#pragma once

#include "common/cli/variant.h"
#include "common/harness/machine.h"

namespace cudalabs {

inline Variant flat_read_floor(size_t element_bytes) {
  const auto run = [element_bytes](const Call &call) {
    const size_t bytes = call.sizes[0] * element_bytes;
    return read_floor(call.inputs[0], 1, bytes, bytes, call.output, call.stream);
  };
  return {.name = "read", .run = run, .is_floor = true};
}

}  // namespace cudalabs
