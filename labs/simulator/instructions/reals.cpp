#include "simulator/instructions/reals.h"

#include <cfenv>
#include <cmath>

namespace cudalabs::sim {
namespace {

struct Format {
  int fraction_bits, bias;
};

Format format_of(Type type) {
  if (type.kind == Type::bfloat) return {7, 127};
  return type.bits == 16 ? Format{10, 15} : Format{23, 127};
}

double flushed(double real, Format format) {
  return std::abs(real) < std::ldexp(1, 1 - format.bias) ? std::copysign(0, real) : real;
}

double real_from_half(uint64_t bits, Format format) {
  const auto [fraction_bits, bias] = format;
  const int exponent = (bits & 0x7fff) >> fraction_bits, fraction = bits % (1 << fraction_bits);
  double size = fraction == 0 ? INFINITY : NAN;
  if (exponent <= 2 * bias) {
    size = std::ldexp(fraction + (exponent > 0 ? 1 << fraction_bits : 0),
                      std::max(exponent, 1) - bias - fraction_bits);
  }
  return (bits & 0x8000) != 0 ? -size : size;
}

uint64_t half_from(double real, Format format) {
  const auto [fraction_bits, bias] = format;
  const uint64_t sign = std::signbit(real) ? 0x8000 : 0, infinity = (2 * bias + 1) << fraction_bits;
  if (std::isinf(real)) return sign | infinity;
  const int exponent = real == 0 ? 1 - bias : std::max(std::ilogb(real), 1 - bias);
  const uint64_t steps = std::abs(std::nearbyint(std::ldexp(real, fraction_bits - exponent)));
  const uint64_t size = (static_cast<uint64_t>(exponent + bias - 1) << fraction_bits) + steps;
  if (size < infinity) return sign | size;
  const bool rounds_outward = std::nearbyint(std::copysign(0.75, real)) != 0;
  return sign | (rounds_outward ? infinity : infinity - 1);
}

}  // namespace

double real_from(uint64_t bits, Type type, bool flushes) {
  if (type.bits == 64) return std::bit_cast<double>(bits);
  const double real = type.bits == 16 ? real_from_half(bits, format_of(type))
                                      : std::bit_cast<float>(static_cast<uint32_t>(bits));
  return flushes ? flushed(real, format_of(type)) : real;
}

uint64_t bits_from(double real, Type type, bool flushes) {
  if (type.bits == 64) return std::bit_cast<uint64_t>(real);
  if (std::isnan(real)) return UINT32_MAX >> (33 - type.bits);
  if (flushes) real = flushed(real, format_of(type));
  if (type.bits == 16) return half_from(real, format_of(type));
  return std::bit_cast<uint32_t>(static_cast<float>(real));
}

RoundingMode::RoundingMode(Rounding rounding) : is_changed_(rounding != Rounding::nearest) {
  constexpr int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  if (is_changed_) std::fesetround(modes[static_cast<int>(rounding)]);
}

RoundingMode::~RoundingMode() {
  if (is_changed_) std::fesetround(FE_TONEAREST);
}

void take_float_modifiers(Decoder &decoder) {
  decoder.op.flushes = decoder.take("ftz");
  decoder.op.saturates = decoder.take("sat");
  decoder.op.rounding = Rounding(decoder.take_one_of({"rn", "rz", "rm", "rp"}).value_or(0));
}

uint64_t finished(double real, const Instruction &op) {
  if (op.saturates) real = real > 0 ? std::min(real, 1.0) : 0;
  return bits_from(real, op.type.element(), op.flushes);
}

}  // namespace cudalabs::sim
