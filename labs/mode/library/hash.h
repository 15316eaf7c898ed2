// The hash function of the sample, the buckets and the hash tables.
#pragma once

#include <cstdint>

namespace cudalabs::mode {

// The result's high bits depend on all bits of the value. `multiplier` must be odd.
constexpr uint32_t scrambled(uint32_t value, uint32_t multiplier = 0x85ebca6b) {
  value *= multiplier;
  return (value ^ value >> 15) * multiplier;
}

constexpr uint32_t scrambled(uint64_t value, uint32_t multiplier = 0x85ebca6b) {
  const uint32_t low = value, high = value >> 32;
  return scrambled(low + scrambled(high, multiplier), multiplier);
}

// Fibonacci hashing. It is quicker, and spreads consecutive values evenly, but it can be predicted.
constexpr uint32_t multiplied(uint64_t value) {
  return static_cast<uint32_t>(value) * 0x9e3779b1 +
         static_cast<uint32_t>(value >> 32) * 0x6a09e667;
}

}  // namespace cudalabs::mode
