// What the labs' `run` commands share.
#pragma once

#include "common/cli/choice.h"
#include "common/io/text.h"

namespace cudalabs {

// A tool's own options, after those that every tool has.
inline std::vector<Option> tool_options(std::vector<Option> own,
                                        const std::vector<Option> &more = {}) {
  own.insert(own.end(), more.begin(), more.end());
  own.insert(own.begin(),
             {{"output", "FILE", {Command::run}, "write the result to FILE"},
              {"verify", "", {Command::run}, "compare the result with the reference"}});
  return own;
}

// A file starts in host memory, so `auto` means the CPU: starting CUDA and copying take longer than
// one pass over the file.
inline const Variant &variant_for_files(const Variants &variants, const Options &options) {
  const Variant *variant = requested_variant(variants, options);
  return variant != nullptr ? *variant : find_named(variants, "cpu", "variant");
}

// For --verify.
inline void require_no_fault(const Fault &fault) {
  if (fault) throw WrongResult("the result differs from the reference: ", *fault);
}

}  // namespace cudalabs
