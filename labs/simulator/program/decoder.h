// Turns one statement into an instruction. Each family of instructions says how, with these steps.
#pragma once

#include <initializer_list>

#include "simulator/program/linker.h"

namespace cudalabs::sim {

// A modifier or an operand that nobody takes makes the instruction unsupported, never misread.
class Decoder {
 public:
  Decoder(Linker &names, const Statement &statement);
  Instruction finish() &&;

  // Modifiers.
  bool take(std::string_view modifier);
  // Which of these is there, counted from 0.
  std::optional<unsigned> take_one_of(std::initializer_list<std::string_view> modifiers);
  unsigned need_one_of(std::initializer_list<std::string_view> modifiers);
  std::optional<std::string_view> take_starting(std::string_view prefix);
  Type take_type();  // The first that is left. The first of all is also op.type.
  Space take_space();
  bool has_type() const;
  bool has_float_type() const;

  // Operands, from the left.
  const Operand *peek() const;
  const Operand &take_operand();
  void output(Type type);
  void input(Type type);
  void operands(Type result, std::initializer_list<Type> inputs);
  // A register or a list of them, which may be wider than the type. These return their number.
  unsigned outputs(Type type);
  unsigned inputs(Type type);
  // An output, and perhaps a predicate after a bar.
  void output_and_predicate(Type type);
  // Becomes in[0], whatever other inputs there are.
  void address();
  uint64_t integer();

  // A register, a number or the address of a variable that is not in the frame.
  Register value_of(const Operand &operand, Type type);
  void require(bool condition) const;

  Linker &linker;
  std::string_view name;
  Instruction op;

 private:
  Register destination(const Operand &operand, Type type);

  std::vector<std::string_view> modifiers_;
  size_t operands_taken_ = 0;
  bool has_taken_type_ = false;
};

struct Opcode {
  std::string_view name;
  void (*decode)(Decoder &);
};
using Opcodes = std::vector<Opcode>;

// In instructions/opcodes.cpp.
Instruction decode(Linker &linker, const Statement &statement);

// A literal as a value of `type`.
uint64_t bits_of(const Operand &number, Type type);

}  // namespace cudalabs::sim
