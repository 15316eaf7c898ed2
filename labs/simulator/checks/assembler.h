// The counts should be those of machine code, and NVIDIA's assembler saves some of the requests
// that PTX asks for. This predicts the three savings that matter.
#pragma once

#include <set>

#include "simulator/memory/access.h"

namespace cudalabs::sim {

struct Savings {
  bool is_repeated = false;      // A load of what the thread has just loaded.
  bool is_combined = false;      // An atomic that one lane does for all, as they have one address.
  std::set<int64_t> neighbours;  // From its address, those of like accesses that it may merge with.

  // The size of the access in shared memory that this one becomes, or 0 if an earlier one covers
  // it.
  unsigned merged_bytes(const Access &access) const;
};

// For each instruction.
std::vector<Savings> predict_savings(const Program &program);

}  // namespace cudalabs::sim
