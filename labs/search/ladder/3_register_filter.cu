// Rung 3: load 64 bytes a thread, and test the keyword's start at all of them in registers.
//
// A 32-bit instruction compares four places at once (window.cuh), so a place costs about three
// instructions. Only the few that pass go back to memory to compare the rest.
//
// Bottleneck: none on ordinary text. But in "aaaa...", every place passes and compares the whole
// keyword, so the time is the text times the keyword.
#include "search/ladder/rungs.h"
#include "search/window.cuh"

namespace cudalabs::search {
namespace {

constexpr unsigned threads = 256;

template <bool IgnoreCase>
__global__ void mark_by_filter(AlignedText text, Keyword keyword, MatchMasks marked) {
  const size_t group = grid_thread() / warp_size;
  const size_t position = grid_thread() * mask_bits;
  if (group >= marked.groups) return;
  if (position == 0) *marked.origin = -static_cast<int64_t>(text.begin);

  uint64_t mask = find_candidates<IgnoreCase>(text, position, keyword);
  if (keyword.size > Window::filter_bytes) {
    for (uint64_t left = mask; left != 0; left &= left - 1) {
      const int bit = __ffsll(static_cast<long long>(left)) - 1;
      if (!keyword.starts_at(text.base + position + bit)) mask ^= uint64_t{1} << bit;
    }
  }
  marked.store_group(group, mask);
}

}  // namespace

cudaError_t register_filter(const uint8_t *text, size_t size, Keyword keyword, Matches matches,
                            void *workspace, size_t /*workspace_bytes*/, cudaStream_t stream) {
  const AlignedText aligned(text, size);
  const MatchMasks marked(workspace, aligned.end);
  const auto kernel = keyword.ignore_case ? mark_by_filter<true> : mark_by_filter<false>;
  kernel<<<ceil_div(marked.groups * warp_size, threads), threads, 0, stream>>>(aligned, keyword,
                                                                               marked);
  return write_matches(marked, matches, stream);
}

}  // namespace cudalabs::search
