// What a search for many keywords looks for, and the variants that can do it.
#pragma once

#include "common/cli/variant.h"
#include "common/include/cudalabs/keyword_set.h"
#include "common/text_span.h"

namespace cudalabs::search {

// A variant's output is the total, the counts, the offsets, and then the keywords' indexes.
struct ManyOutput {
  size_t capacity = 0;
  size_t counts = 0;  // One for each keyword, or none.

  // Each of these indexes counts in its own array's type: 64 bits for offsets, and 32 for keywords.
  size_t first_offset() const { return 1 + counts; }
  size_t first_keyword() const { return 2 * (first_offset() + capacity); }
  size_t bytes() const { return (first_keyword() + capacity) * sizeof(uint32_t); }
  KeywordMatches at(void *output) const;
};

// A result in host memory.
struct ManyAnswer {
  uint64_t total = 0;
  std::vector<uint64_t> counts, offsets;
  std::vector<uint32_t> keywords;

  // find_fault reads only the part of the output that a correct variant writes.
  using ReadOutput = std::function<Bytes(size_t start, size_t bytes)>;
  Fault find_fault(const ManyOutput &form, const ReadOutput &read) const;
};

// It cannot be copied or moved, because its variants point to it.
class ManyQuery {
 public:
  // Throws BadInput for a list that is past a limit.
  ManyQuery(std::vector<std::string> list, bool folds_case);
  ManyQuery(const ManyQuery &) = delete;
  ManyQuery &operator=(const ManyQuery &) = delete;

  Operands operands(Text text, const ManyOutput &form) const;
  // The answer of a variant on the CPU.
  ManyAnswer answer(Text text, const ManyOutput &form, const char *variant = "ref") const;

  const std::vector<std::string> keywords;
  const bool ignore_case;
  KeywordSet set;
  Variants variants;
};

}  // namespace cudalabs::search
