// Wide loads from any part of the text. Bytes outside it read as zero.
#pragma once

#include "search/library/window.cuh"

namespace cudalabs::search {

__device__ inline uint64_t eight_bytes_at(const AlignedText &text, int64_t position) {
  const int64_t aligned = position & -8;
  if (aligned < static_cast<int64_t>(text.begin) || aligned + 16 > static_cast<int64_t>(text.end)) {
    return uint64_t{Window::edge_word(text, position + 4)} << 32 |
           Window::edge_word(text, position);
  }
  const auto *both = reinterpret_cast<const uint64_t *>(text.base + aligned);
  const unsigned shift = 8 * (position - aligned);
  return __ldg(both) >> shift | __ldg(both + 1) << 1 << (63 - shift);
}

// This one stays out of the L1 cache. `position` is a multiple of 16.
__device__ inline uint4 vector_at(const AlignedText &text, size_t position) {
  if (position >= text.begin && position + vector_bytes <= text.end)
    return load_once(text.base + position);
  return {Window::edge_word(text, position), Window::edge_word(text, position + 4),
          Window::edge_word(text, position + 8), Window::edge_word(text, position + 12)};
}

}  // namespace cudalabs::search
