// Rounding, for host and device code alike.
#pragma once

#include <cstddef>

namespace cudalabs {

constexpr size_t ceil_div(size_t value, size_t divisor) { return (value + divisor - 1) / divisor; }

constexpr size_t round_up(size_t value, size_t step) { return ceil_div(value, step) * step; }

}  // namespace cudalabs
