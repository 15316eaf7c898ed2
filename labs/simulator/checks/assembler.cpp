#include "simulator/checks/assembler.h"

namespace cudalabs::sim {
namespace {

// The registers that are the same in all lanes, whatever the input.
std::set<Name> uniform_names(std::span<const Instruction> code) {
  std::map<Name, unsigned> writes;
  for (const Instruction &op : code) {
    for (const Register &output : op.out) ++writes[output.name];
  }
  std::set<Name> uniform = {no_name};
  const auto is_uniform = [&](const Register &input) { return uniform.contains(input.name); };
  for (const Instruction &op : code) {
    if (op.effect > Effect::either && op.space != Space::param) continue;
    if (op.in.empty() || op.guard || !std::ranges::all_of(op.in, is_uniform)) continue;
    for (const Register &output : op.out) {
      if (writes[output.name] == 1) uniform.insert(output.name);
    }
  }
  return uniform;
}

bool is_plain_access(const Instruction &op) {
  return (op.effect == Effect::load || op.effect == Effect::store) &&
         op.strength == Strength::plain && !op.guard && op.matrices.empty();
}

// Whether `other`, which comes between, keeps `op` apart from a later access.
bool stands_between(const Instruction &op, const Instruction &other) {
  if (std::ranges::count(other.out, op.in[0].name, &Register::name) > 0) return true;
  if (other.effect == Effect::collective) return other.out.empty();
  if (other.effect < Effect::load) return false;
  if (!is_plain_access(other)) return true;
  if (other.space != op.space || (other.effect == Effect::load && op.effect == Effect::load))
    return false;
  return other.in[0].name != op.in[0].name ||
         (other.effect != op.effect && other.offset == op.offset);
}

}  // namespace

unsigned Savings::merged_bytes(const Access &access) const {
  for (unsigned bytes = 16; bytes > access.bytes && !neighbours.empty(); bytes /= 2) {
    const auto place = [&](unsigned lane) {
      return (access.region->address + access.offsets[lane]) % bytes;
    };
    const int64_t first = place(first_of(access.lanes));
    bool is_whole = (access.lanes & lanes_where([&](unsigned lane) {
                       return place(lane) != uint64_t(first);
                     })) == 0;
    for (int64_t at = 0; at < bytes; at += access.bytes)
      is_whole &= at == first || neighbours.contains(at - first);
    if (is_whole) return first == 0 ? bytes : 0;
  }
  return access.bytes;
}

std::vector<Savings> predict_savings(const Program &program) {
  constexpr uint32_t farthest = 400;  // In instructions.
  const std::vector<Instruction> &code = program.code;
  std::set<uint32_t> labels;
  for (const Instruction &op : code) {
    if (op.effect == Effect::branch) labels.insert(op.targets.begin(), op.targets.end());
  }
  const std::set<Name> uniform = uniform_names(std::span(code).first(program.kernel().end));
  std::vector<Savings> savings(code.size());
  for (uint32_t pc = 0; pc < program.kernel().end; ++pc) {
    const Instruction &op = code[pc];
    savings[pc].is_combined = op.effect == Effect::atomic && uniform.contains(op.in[0].name);
    if (!is_plain_access(op)) continue;
    for (uint32_t later = pc + 1; later < pc + farthest && !labels.contains(later); ++later) {
      const Instruction &other = code[later];
      if (stands_between(op, code[later - 1]) && later > pc + 1) break;
      if (other.effect >= Effect::branch) break;
      if (other.statement->opcode != op.statement->opcode || other.guard ||
          other.in[0].name != op.in[0].name)
        continue;
      const auto distance = static_cast<int64_t>(other.offset - op.offset);
      savings[later].is_repeated |= distance == 0 && op.effect == Effect::load;
      if (std::abs(distance) >= 16 || op.type.bits < 32) continue;
      savings[pc].neighbours.insert(distance);
      savings[later].neighbours.insert(-distance);
    }
  }
  return savings;
}

}  // namespace cudalabs::sim
