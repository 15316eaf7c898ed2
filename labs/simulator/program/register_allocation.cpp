#include "simulator/program/register_allocation.h"

namespace cudalabs::sim {
namespace {

// From the first instruction that names a register to the last.
struct Lifetime {
  uint32_t first = UINT32_MAX, last = 0;
  bool starts_with_write = false, is_read = false;
  File file = words;
  uint32_t index = 0;
};

// The first and the last branch to an instruction.
using Sources = std::map<uint32_t, std::pair<uint32_t, uint32_t>>;

void for_each_register(Instruction &op, auto visit) {
  if (op.guard && !op.guard->is_constant) visit(*op.guard, false);
  for (Register &input : op.in) {
    if (!input.is_constant) visit(input, false);
  }
  for (Register &output : op.out) visit(output, true);
}

// Then no thread needs the value outside these instructions, since none gets in but by the write.
bool is_temporary(const Lifetime &life, const Sources &sources) {
  return life.starts_with_write &&
         std::all_of(sources.upper_bound(life.first), sources.upper_bound(life.last),
                     [&](const auto &target) {
                       return target.second.first >= life.first &&
                              target.second.second <= life.last;
                     });
}

}  // namespace

FileSizes allocate_registers(std::span<Instruction> code, uint32_t start, Name names) {
  std::vector<Lifetime> lives(names);
  Sources sources;
  for (uint32_t at = 0; at < code.size(); ++at) {
    for_each_register(code[at], [&](const Register &named, bool is_written) {
      Lifetime &life = lives[named.name];
      if (life.first > at) life = {at, at, is_written && !code[at].guard, false, named.file};
      life.last = at;
      life.is_read |= !is_written;
    });
    if (code[at].effect != Effect::branch) continue;
    for (const uint32_t target : code[at].targets)
      sources.try_emplace(target - start, at, at).first->second.second = at;
  }

  FileSizes sizes = {0, 1, 0};
  std::vector<std::vector<Lifetime *>> starting(code.size()), ending(code.size());
  for (Lifetime &life : std::span(lives).subspan(frame_pointer + 1)) {
    if (life.first > life.last) continue;
    if (is_temporary(life, sources)) {
      starting[life.first].push_back(&life);
      ending[life.last].push_back(&life);
    } else {
      life.index = sizes[life.file]++;
    }
  }
  std::array<std::vector<uint32_t>, 3> unused;
  for (uint32_t at = 0; at < code.size(); ++at) {
    for (Lifetime *life : starting[at]) {
      if (unused[life->file].empty()) unused[life->file].push_back(sizes[life->file]++);
      life->index = unused[life->file].back();
      unused[life->file].pop_back();
    }
    for (const Lifetime *life : ending[at]) unused[life->file].push_back(life->index);
    for_each_register(code[at], [&](Register &named, bool is_written) {
      named.index = lives[named.name].index;
      code[at].is_result_used |= is_written && lives[named.name].is_read;
    });
  }
  return sizes;
}

}  // namespace cudalabs::sim
