// What is settled before a long text is searched: which 8 bytes of the keyword the filter takes.
//
// Every line of a log may start as the keyword does. Some other part of it is usually rare, and a
// sample of the text shows which. The choice changes the speed, and never the result.
#pragma once

#include "search/library/window.cuh"

namespace cudalabs::search {

struct Plan {
  uint64_t spent;   // Of the budget: zero at first.
  uint32_t anchor;  // Where in the keyword the filter's bytes start.
};

// The keyword is longer than the filter, and the text has at least 64 KiB.
cudaError_t make_plan(const AlignedText &text, Keyword keyword, Plan *plan, cudaStream_t stream);

}  // namespace cudalabs::search
