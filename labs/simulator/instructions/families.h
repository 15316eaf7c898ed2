// The families of instructions, each in the file of its name, and how they make their handlers.
#pragma once

#include "simulator/machine/launch.h"
#include "simulator/program/decoder.h"

namespace cudalabs::sim {

Opcodes integer_opcodes(), bit_opcodes(), float_opcodes(), video_opcodes(), comparison_opcodes(),
    conversion_opcodes(), move_opcodes(), memory_opcodes(), atomic_opcodes(), async_opcodes(),
    collective_opcodes(), matrix_opcodes(), control_opcodes(), call_opcodes();

// A rare instruction says what one lane does, in a Scalar.
void per_lane(Decoder &decoder, Scalar scalar);

// A common one gets a loop over the lanes for each type, which becomes vector instructions.
template <class Result, class... Inputs, class Operation>
Handler lanewise(Operation) {
  return [](Warp &warp, const Instruction &op, Lanes lanes) {
    const auto apply = [&](const auto &...inputs) {
      Vector<std::conditional_t<sizeof(Result) == 8, uint64_t, uint32_t>> results;
      for (unsigned lane = 0; lane < warp_size; ++lane)
        results[lane] = static_cast<Result>(Operation()(static_cast<Inputs>(inputs[lane])...));
      warp.registers.write(op.out[0], results, lanes);
    };
    [&]<size_t... I>(std::index_sequence<I...>) {
      apply(warp.registers.read<Inputs>(op.in[I])...);
    }(std::index_sequence_for<Inputs...>());
  };
}

// These call `make` with a zero of the C++ type. Where neither the sign nor the high bits of a word
// affect the low bits of the result, two types are enough.
Handler for_width(Type type, auto make) {
  return type.bits == 64 ? make(uint64_t{}) : make(uint32_t{});
}
Handler for_integer(Type type, auto make) {
  if (type.bits == 64) return type.is_signed() ? make(int64_t{}) : make(uint64_t{});
  if (type.bits == 32) return type.is_signed() ? make(int32_t{}) : make(uint32_t{});
  return type.is_signed() ? make(int16_t{}) : make(uint16_t{});
}

inline void do_nothing(Warp &, const Instruction &, Lanes) {}

// The nearest value that an integer type has.
inline uint64_t saturate(__int128 value, Type type) {
  const __int128 count = __int128{1} << type.bits, least = type.is_signed() ? -count / 2 : 0;
  return std::clamp(value, least, least + count - 1);
}
// An input of a Scalar, as the number that it is.
inline __int128 number(uint64_t input, Type type) {
  return type.is_signed() ? __int128{static_cast<int64_t>(input)} : __int128{input};
}

}  // namespace cudalabs::sim
