// A kernel and the functions that it calls, decoded once and ready to run.
#pragma once

#include <utility>

#include "simulator/program/fragment.h"
#include "simulator/ptx/source.h"

namespace cudalabs::sim {

class Warp;
struct Instruction;
struct Meeting;

// Values of up to 32 bits are words, whose spare high bits mean nothing.
enum File : uint8_t { words, longs, predicates };
constexpr File file_of(Type type) {
  return type.kind == Type::predicate ? predicates : type.bits > 32 ? longs : words;
}
using FileSizes = std::array<uint32_t, 3>;

// Numbers the registers and the local variables of a function, as PTX declares them.
using Name = uint32_t;
constexpr Name no_name = 0, frame_pointer = 1;

struct Register {
  uint32_t index = 0;  // In the function's part of the file, or among the constants.
  Name name = no_name;
  Type type;  // As the instruction takes it.
  File file = words;
  bool is_constant = false, is_negated = false;
};

// A parameter or a result, which lies in its function's frame in local memory.
struct FrameVariable {
  uint32_t offset = 0, bytes = 0;
  Name name = no_name;
};

// What the scheduler and the checkers need to know of an instruction.
enum class Effect : uint8_t {
  compute,     // The outputs depend on the same lane's inputs.
  select,      // in[2] chooses between the other two.
  multiply,    // A zero in either of the first two inputs hides the other.
  either,      // So does a true predicate.
  matrix,      // The outputs depend on other lanes' inputs.
  collective,  // So they do here, and the last input is a mask of those lanes.
  load,        // For these four, the address is in[0] + offset.
  store,
  atomic,
  compare_and_swap,
  branch,
  call,
  leave,  // The function or the kernel.
  barrier,
};

enum class Strength : uint8_t { plain, is_volatile, block, device };  // The last two are scopes.
enum class Rounding : uint8_t { nearest, zero, down, up };

using Handler = void (*)(Warp &, const Instruction &, Lanes);
// One lane's result. Each input is widened to 64 bits as its type says.
using Scalar = uint64_t (*)(const Instruction &, const uint64_t *inputs);

struct Instruction {
  Handler run = nullptr;
  std::vector<Register> out, in;
  std::optional<Register> guard;
  Effect effect = Effect::compute;

  Type type;
  uint32_t mode = 0;  // What else `run` needs to know.
  Rounding rounding = Rounding::nearest;
  bool flushes = false, saturates = false;
  Scalar scalar = nullptr;
  void (*collective)(const Instruction &, Meeting &) = nullptr;

  Space space = Space::generic;
  Strength strength = Strength::plain;
  bool releases = false;
  bool only_increments = false;  // An atomic that adds 1.
  uint64_t offset = 0;
  Name variable = no_name;  // If the address is that of a frame variable.

  std::vector<uint32_t> targets;  // Instructions for a branch, and a routine for a call.
  std::vector<FrameVariable> arguments, results;
  std::vector<Fragment> matrices;  // A, B, C and D, or the one that is moved.

  const Statement *statement = nullptr;
  unsigned users_place = 0;    // As in source.h.
  bool is_in_library = false;  // Likewise.
  bool is_result_used = false;
};

struct Routine {
  const Function *function = nullptr;
  uint64_t address = 0;
  uint32_t start = 0, end = 0;  // Its instructions.
  FileSizes registers{};
  std::vector<FrameVariable> parameters, results;
  uint32_t locals_start = 0, frame_bytes = 0;
};

struct SharedVariable {
  std::string name;
  uint32_t address = 0, bytes = 0;
  bool is_dynamic = false, starts_as_zero = false;
};

struct Program {
  const Module *module = nullptr;
  std::vector<Instruction> code;
  std::vector<Routine> routines;  // The kernel is the first.
  std::vector<Vector<uint32_t>> constant_words;
  std::vector<Vector<uint64_t>> constant_longs;
  std::vector<SharedVariable> shared;
  uint32_t static_shared_bytes = 0;

  const Routine &kernel() const { return routines[0]; }
  std::string name() const { return plain_name(kernel().function->name); }
  const Routine &routine_at(uint32_t pc) const {
    return *std::ranges::find_if(routines, [&](const Routine &each) { return pc < each.end; });
  }
};

// Where a module's global and constant variables are.
using Symbols = std::map<std::string_view, uint64_t>;

// An instruction that cannot be decoded becomes one that throws Unsupported when it is run.
Program link_kernel(const Module &module, const Symbols &symbols, const Function &kernel);

}  // namespace cudalabs::sim
