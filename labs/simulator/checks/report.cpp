#include "simulator/checks/report.h"

#include <cstdio>

#include "simulator/machine/launch.h"

namespace cudalabs::sim {
namespace {

std::string index_text(uint64_t number, const Dimensions &in) {
  const auto [x, y, z] = coordinates(number, in);
  if (in[2] > 1) return concat("(", x, ", ", y, ", ", z, ")");
  return in[1] > 1 ? concat("(", x, ", ", y, ")") : concat(x);
}

}  // namespace

SourceLine line_of(const Program &program, uint32_t site) {
  const Instruction &op = program.code[site];
  return source_line(*program.module, op.users_place != 0 ? op.users_place : op.statement->place);
}

const char *verb_of(Use use) {
  return use == plain_write ? "writes" : use == atomic_write ? "does an atomic on" : "reads";
}

Report::Report(const Launch &launch, const std::string &title)
    : launch_(launch), text_(title + ", in the kernel `" + launch.program.name() + "`") {}

Report &Report::add(Actor actor, const std::string &deed) {
  const SourceLine line = line_of(launch_.program, actor.site);
  const std::string place = line.line == 0 ? "(no line)" : concat(line.file, ":", line.line);
  const std::string block = index_text(actor.thread >> thread_bits, launch_.shape.grid);
  const std::string thread = index_text(actor.thread % (1 << thread_bits), launch_.shape.block);
  text_ += "\n  " + place + ": block " + block + ", thread " + thread + " " + deed;
  if (const std::string source = line.text(); !source.empty()) text_ += "\n      " + source;
  lines_ = std::min(lines_, place) + std::max(lines_, place);
  return *this;
}

void Report::warn(const std::string &advice) const {
  if (launch_.gpu.warnings.insert(lines_).second)
    std::fprintf(stderr, "warning: %s\n", with_advice(advice).c_str());
}

}  // namespace cudalabs::sim
