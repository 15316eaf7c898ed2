// Counts numbers of 8 or 16 bits by their bit patterns.
//
// There are so few patterns that each can have a counter. Whatever a number means, be it a bin or a
// place in an order, is then worked out once for each pattern instead of once for each number.
#pragma once

#include <cuda_runtime_api.h>

#include "common/numbers/view.h"

namespace cudalabs {

constexpr uint32_t patterns_of(NumberType type) { return number_bytes(type) == 1 ? 256 : 65536; }

// The counts come first. The rest is scratch space.
constexpr size_t pattern_workspace_bytes(NumberType type) {
  return patterns_of(type) * sizeof(uint32_t) + 256;
}

// The view is one series of 1 to 2^32 - 1 numbers. The workspace need not be initialized.
cudaError_t count_patterns(const View &view, uint32_t *workspace, cudaStream_t stream);

}  // namespace cudalabs
