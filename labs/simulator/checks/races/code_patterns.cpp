// Recognizes loops that wait, updates that should be atomic, and memory that is only read.
#include "simulator/checks/control_flow.h"
#include "simulator/checks/races/analysis.h"

namespace cudalabs::sim {
namespace {

bool sets(const Instruction &op, Name name) {
  return std::ranges::count(op.out, name, &Register::name) > 0;
}

// An access's address, as a register and an offset. It looks through moves and added constants.
std::pair<Name, uint64_t> address_used_by(const Program &program, const Routine &routine,
                                          const Instruction &access) {
  Name base = access.in[0].name;
  uint64_t offset = access.offset;
  for (uint32_t pc = &access - program.code.data(); base != no_name && pc-- > routine.start;) {
    const Instruction &op = program.code[pc];
    if (!sets(op, base)) continue;
    const std::string_view opcode = op.statement->opcode;
    const bool moves =
        op.in.size() == 1 && (opcode.starts_with("mov") || opcode.starts_with("cvt"));
    if (!moves && !(opcode.starts_with("add") && op.in[1].is_constant)) break;
    if (const Register &last = op.in.back(); last.is_constant) {
      offset += last.file == longs ? program.constant_longs[last.index][0]
                                   : program.constant_words[last.index][0];
    }
    base = op.in[0].name;
  }
  return {base, access.space == Space::shared ? uint32_t(offset) : offset};
}

enum class Origin { parameters, thread_index, memory };

// The least predictable thing that a value is computed from.
Origin origin_of(const Program &program, const Routine &routine, const Register &value) {
  Origin origin = Origin::parameters;
  std::set<Name> sources = {value.name};
  for (uint32_t pc = routine.end; pc-- > routine.start;) {
    const Instruction &op = program.code[pc];
    const auto is_source = [&](const Register &out) { return sources.contains(out.name); };
    if (std::ranges::none_of(op.out, is_source) || window_of(op.offset) == Window::parameters)
      continue;
    if (op.effect > Effect::either) return Origin::memory;
    if (op.in.empty()) origin = Origin::thread_index;
    for (const Register &input : op.in) {
      if (!input.is_constant) sources.insert(input.name);
    }
  }
  return origin;
}

}  // namespace

// A search that marks a vertex if it is unmarked may well store the same value from all threads. So
// an update must store a value that surely differs, or else be a minimum or a maximum.
Sequel sequel_of(const Program &program, uint32_t pc) {
  const Instruction &read = program.code[pc];
  const Routine &routine = program.routine_at(pc);
  bool compares_sizes = false;
  while (++pc < routine.end) {
    const Instruction &op = program.code[pc];
    if (op.effect == Effect::branch && op.targets[0] <= pc) return Sequel::reads_again;
    if (op.effect == Effect::barrier || op.acquires) break;
    const std::string_view opcode = op.statement->opcode;
    compares_sizes |= opcode.starts_with("setp.l") || opcode.starts_with("setp.g");
    if (!writes_memory(op)) continue;
    if (read.effect != Effect::load || op.effect != Effect::store || op.in[1].is_constant ||
        address_used_by(program, routine, op) != address_used_by(program, routine, read))
      break;
    const Origin origin = origin_of(program, routine, op.in[1]);
    if (origin == Origin::parameters || (origin == Origin::memory && !compares_sizes)) break;
    return Sequel::updates;
  }
  return Sequel::other;
}

bool may_write_shared_after(const Program &program, uint32_t pc) {
  const auto may_write = [](const Instruction &op) {
    return (writes_memory(op) && op.space != Space::global) || op.effect == Effect::call ||
           op.statement->opcode.starts_with("cp.");
  };
  const auto stops_all = [&](const Instruction &op) {
    return op.effect == Effect::barrier && !op.guard && op.in[1].is_constant &&
           program.constant_words[op.in[1].index][0] == 0;
  };
  return can_reach(program, pc + 1, may_write, stops_all);
}

// A pointer has 64 bits. It is a parameter or a variable's address, unless it comes from memory.
std::optional<std::set<const Region *>> writable_regions(const Launch &launch) {
  const Program &program = launch.program;
  if (program.routines.size() > 1) return std::nullopt;
  std::set<const Region *> regions;
  std::vector<bool> is_pointer;
  bool has_grown = true;
  const auto add_address = [&](uint64_t address) {
    regions.insert(launch.gpu.memory.find(address));
  };
  const auto is_known = [&](const Register &of) {
    return of.name < is_pointer.size() && is_pointer[of.name];
  };
  const auto add_source = [&](const Register &from) {
    if (from.file != longs || is_known(from)) return;
    if (from.is_constant) return add_address(program.constant_longs[from.index][0]);
    is_pointer.resize(std::max<size_t>(is_pointer.size(), from.name + 1));
    is_pointer[from.name] = has_grown = true;
  };
  while (std::exchange(has_grown, false)) {
    for (size_t pc = program.code.size(); pc-- > 0;) {
      const Instruction &op = program.code[pc];
      if (writes_memory(op) && op.has_coordinates)
        return std::nullopt;  // A surface has no pointer.
      if (writes_memory(op) && op.space != Space::shared)
        op.in[0].is_constant ? add_address(op.offset) : add_source(op.in[0]);
      if (std::ranges::none_of(op.out, is_known)) continue;
      const bool joins_halves = op.in.size() > 1 && op.statement->opcode.starts_with("mov");
      if (op.effect <= Effect::multiply && !joins_halves) {
        for (const Register &from : op.in) add_source(from);
        continue;
      }
      const uint64_t offset = offset_in_window(op.offset), bytes = 8 * op.out.size();
      if (op.effect != Effect::load || !op.in[0].is_constant ||
          window_of(op.offset) != Window::parameters || offset + bytes > launch.parameters.bytes())
        return std::nullopt;
      for (uint64_t at = offset, address = 0; at < offset + bytes; at += sizeof address) {
        std::memcpy(&address, launch.parameters.data() + at, sizeof address);
        add_address(address);
      }
    }
  }
  return regions;
}

}  // namespace cudalabs::sim
