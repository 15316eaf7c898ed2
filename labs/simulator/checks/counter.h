// Counts what each line of a kernel asks of the hardware.
#pragma once

#include "simulator/checks/assembler.h"
#include "simulator/counts.h"

namespace cudalabs::sim {

class Counter {
 public:
  void start_launch(const Program &program);
  void add_instruction(const Warp &warp);
  void add_request(const Warp &warp, const Access &asked, Use use);
  void add_barrier(uint32_t site) { ++by_site_[site].barriers; }
  void end_launch();

  std::vector<LineCounts> by_line() const;

 private:
  const Program *program_ = nullptr;
  std::vector<Savings> savings_;
  std::vector<Counts> by_site_;
  std::map<SourceLine, Counts> by_line_;
};

}  // namespace cudalabs::sim
