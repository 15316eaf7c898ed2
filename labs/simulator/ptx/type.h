// The types of PTX, such as .u32 and .f16x2.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace cudalabs::sim {

struct Type {
  enum Kind : uint8_t { untyped, unsigned_int, signed_int, predicate, ieee, bfloat, tensor_float };
  Kind kind = untyped;
  uint8_t bits = 32;
  bool is_packed = false;  // Two halves in 32 bits.

  bool operator==(const Type &) const = default;
  bool is_signed() const { return kind == signed_int; }
  bool is_float() const { return kind >= ieee; }
  unsigned bytes() const { return (bits + 7) / 8; }
  Type with_bits(unsigned other) const { return {kind, static_cast<uint8_t>(other)}; }
  Type element() const { return is_packed ? with_bits(16) : *this; }

  // The low bits of `value`, widened by their sign or by zeros.
  uint64_t extend(uint64_t value) const {
    const unsigned spare = 64 - bits;
    return is_signed() ? static_cast<int64_t>(value << spare) >> spare : value << spare >> spare;
  }
};

constexpr Type pred{Type::predicate, 1}, u32{Type::unsigned_int, 32}, s32{Type::signed_int, 32},
    u64{Type::unsigned_int, 64}, f16{Type::ieee, 16}, f32{Type::ieee, 32}, f64{Type::ieee, 64};

// `name` has no dot.
std::optional<Type> type_named(std::string_view name);

}  // namespace cudalabs::sim
