// The arithmetic of a product of int64 by the Chinese remainder theorem (Ozaki's second scheme).
//
// With digits, arbitrary int64 take 36 products of bytes. But the true sum of products is below
// 2^126 K in magnitude, so its residues modulo 18 or 19 coprime numbers of up to 256 determine it.
// Each of those is one product of bytes: that of A's residues and B's.
//
// Let M be the product of the moduli. For each modulus p, A's residues are scaled by the inverse of
// M / p. If r is a sum's residue, the sum is then the total of r M / p over all p, less the nearest
// multiple of M. That multiple comes from the total of r / p, and the rest is worked out modulo
// 2^64.
#pragma once

#include <array>

#include "matmul/library/methods.h"

namespace cudalabs::matmul {

struct Modulus {
  int32_t value;
  float inverse;
  int32_t reciprocal;  // 2^38 / value.
  int32_t fraction;    // 2^24 / value.
  // What each of a value's eight digits is worth modulo `value`, as a signed byte. A's are scaled.
  uint64_t worth_in_a, worth_in_b;
  uint64_t weight;  // M / value, modulo 2^64.

  // A residue from -128 to 128, of a sum of at most 2^29 in magnitude. Only its low byte matters.
  constexpr int32_t reduce(int32_t sum) const {
    const auto sixty_fourths = static_cast<int32_t>(int64_t{sum} * reciprocal >> 32);
    return sum - ((sixty_fourths + 32) >> 6) * value;
  }
};

struct Moduli {
  // 18 moduli span 2^140.4, which is enough for this many terms. 19 are enough for any share of K.
  static constexpr size_t most_terms_for_18 = 10'240;

  constexpr explicit Moduli(unsigned how_many) : count(how_many) {
    constexpr std::array<int32_t, most_moduli> values = {256, 255, 253, 251, 247, 241, 239,
                                                         233, 229, 227, 223, 217, 211, 199,
                                                         197, 193, 191, 181, 179};
    for (unsigned i = 0; i < count; ++i) {
      const int32_t p = values[i];
      uint64_t weight = 1;
      int32_t others = 1, inverse = 1;
      for (unsigned j = 0; j < count; ++j) {
        if (j != i) weight *= values[j], others = others * values[j] % p;
      }
      while (others * inverse % p != 1) ++inverse;
      of[i] = {p,
               1.0F / p,
               int32_t(((int64_t{1} << 38) + p / 2) / p),
               ((1 << 24) + p / 2) / p,
               worths(inverse, p),
               worths(1, p),
               weight};
      product *= p;
    }
  }

  // The sum, modulo 2^64, whose residue number i is the signed byte `residue(i)`.
  template <class Residue>
  constexpr uint64_t combine(const Residue &residue) const {
    uint64_t total = 0;
    int32_t fractions = 1 << 23;
    // An unused modulus has no weight, so its residue may be anything.
    for (unsigned i = 0; i < most_moduli; ++i) {
      const int32_t own = residue(i);  // NOLINT(*-char-misuse)
      total += own * of[i].weight;
      fractions += own * of[i].fraction;
    }
    return total - (fractions >> 24) * product;
  }

  unsigned count;
  Modulus of[most_moduli] = {};
  uint64_t product = 1;  // M, modulo 2^64.

 private:
  static constexpr uint64_t worths(int32_t worth, int32_t p) {
    uint64_t bytes = 0;
    for (unsigned digit = 0; digit < 8; ++digit, worth = worth * 256 % p)
      bytes |= uint64_t{static_cast<uint8_t>(worth < 128 ? worth : worth - p)} << 8 * digit;
    return bytes;
  }
};

inline const Moduli &moduli_for(size_t terms) {
  static constexpr Moduli fewer(most_moduli - 1), more(most_moduli);
  return terms <= Moduli::most_terms_for_18 ? fewer : more;
}

}  // namespace cudalabs::matmul
