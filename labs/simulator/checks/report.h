// The few lines that say what a kernel did wrong: what, who and where, and what to do.
#pragma once

#include "simulator/memory/region.h"
#include "simulator/program/program.h"

namespace cudalabs::sim {

class Launch;

struct Actor {
  uint32_t site = 0;
  ThreadId thread = 0;
};

SourceLine line_of(const Program &program, uint32_t site);
const char *verb_of(Use use);

class Report {
 public:
  Report(const Launch &launch, const std::string &title);
  Report &add(Actor actor, const std::string &deed);
  std::string with_advice(const std::string &advice) const { return text_ + "\n  " + advice; }

  [[noreturn]] void fail(const std::string &advice) const {
    throw ProgramFault(with_advice(advice));
  }
  // On standard error, and only once for the same lines.
  void warn(const std::string &advice) const;

 private:
  const Launch &launch_;
  std::string text_, lines_;
};

}  // namespace cudalabs::sim
