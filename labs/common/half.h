// The two kinds of 16-bit float, for host and device code alike.
#pragma once

#include <cstdint>

namespace cudalabs {

// IEEE's half precision.
struct Half {
  uint16_t bits;

  // Shifted into a float's bit positions, every finite value is exactly 2^112 too small.
  constexpr operator float() const {
    const uint32_t magnitude = (bits & 0x7fff) << 13, sign = uint32_t{bits} >> 15 << 31;
    const float scaled = __builtin_bit_cast(float, magnitude) * 0x1p112F;
    const uint32_t unless_finite = scaled >= 0x1p16F ? 0x7f800000 : 0;
    return __builtin_bit_cast(float, __builtin_bit_cast(uint32_t, scaled) | unless_finite | sign);
  }
};

// The high half of a float.
struct BFloat {
  uint16_t bits;

  constexpr operator float() const { return __builtin_bit_cast(float, uint32_t{bits} << 16); }
};

}  // namespace cudalabs
