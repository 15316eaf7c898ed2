// Every float format fits in a double. So arithmetic is done there, and rounded once more.
#pragma once

#include "simulator/instructions/families.h"

namespace cudalabs::sim {

// With `flushes`, a subnormal value that is narrower than a double counts as zero.
double real_from(uint64_t bits, Type type, bool flushes = false);
// Rounds as the processor is set to, which a RoundingMode changes.
uint64_t bits_from(double real, Type type, bool flushes = false);

class RoundingMode {
 public:
  explicit RoundingMode(Rounding rounding);
  ~RoundingMode();

 private:
  bool is_changed_;
};

// Takes .ftz, .sat and one of .rn, .rz, .rm and .rp.
void take_float_modifiers(Decoder &decoder);
// A result, as those modifiers make it.
uint64_t finished(double real, const Instruction &op);

}  // namespace cudalabs::sim
