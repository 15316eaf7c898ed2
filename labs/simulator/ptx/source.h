// From PTX back to the CUDA C++ that it came from.
#pragma once

#include "simulator/ptx/syntax.h"

namespace cudalabs::sim {

struct SourceLine {
  std::string file;  // Relative to the working directory, if it lies in there.
  unsigned line = 0;

  auto operator<=>(const SourceLine &) const = default;
  std::string text() const;  // Without its indentation. Empty if the file cannot be read.
};

// Whether a place is in a header of the toolkit or the compiler, as the inside of atomicAdd is.
bool is_in_library(const Module &module, unsigned place);

// The place itself, or else the nearest that it was inlined at which is not in such a header.
// Returns 0 if there is none.
unsigned users_place(const Module &module, unsigned place);

SourceLine source_line(const Module &module, unsigned place);

// The name that the source has for a function or a variable, without namespaces and arguments.
std::string plain_name(std::string_view mangled);

}  // namespace cudalabs::sim
