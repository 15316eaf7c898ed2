#pragma once

#include <cstdint>

namespace cudalabs::mode {

// The high bits depend on all of the value's. The multiplier is odd.
constexpr uint32_t scrambled(uint32_t value, uint32_t multiplier = 0x85ebca6b) {
  value *= multiplier;
  return (value ^ value >> 15) * multiplier;
}

constexpr uint32_t scrambled(uint64_t value, uint32_t multiplier = 0x85ebca6b) {
  const uint32_t low = value, high = value >> 32;
  return scrambled(low + scrambled(high, multiplier), multiplier);
}

}  // namespace cudalabs::mode
