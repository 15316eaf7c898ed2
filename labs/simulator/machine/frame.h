// A chain of calls from the kernel down. All threads that have made the same calls share one.
#pragma once

#include <memory>

#include "common/arithmetic.h"
#include "simulator/program/program.h"

namespace cudalabs::sim {

struct Frame {
  const Routine *routine;
  const Frame *caller = nullptr;
  uint32_t call = 0;            // The caller's instruction.
  uint32_t call_in_kernel = 0;  // The outermost of those.
  uint32_t users_call = 0;      // The innermost that is not in a library's header.
  unsigned depth = 0;
  FileSizes first_registers{};
  uint32_t local_start = 0, local_end = routine->frame_bytes;

  mutable std::map<std::pair<uint32_t, const Routine *>, std::unique_ptr<Frame>> callees;

  // `site` is the instruction to blame for what a library does in that call.
  const Frame &after_call(uint32_t pc, uint32_t site, const Routine &callee) const {
    std::unique_ptr<Frame> &next = callees[{pc, &callee}];
    if (next) return *next;
    next = std::make_unique<Frame>(
        Frame{&callee, this, pc, depth == 0 ? pc : call_in_kernel, site, depth + 1});
    for (const File file : {words, longs, predicates})
      next->first_registers[file] = first_registers[file] + routine->registers[file];
    next->local_start = round_up(local_end, 16);
    next->local_end = next->local_start + callee.frame_bytes;
    return *next;
  }
};

}  // namespace cudalabs::sim
