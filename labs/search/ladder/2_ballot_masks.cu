// Rung 2: a bit for each place instead of a byte, and nothing at all where there is no match.
//
// A ballot packs a warp's 32 answers into one word. The gathering step (match_masks.cuh) then
// looks at one count for each 2048 places.
//
// Bottleneck: each place still costs a load of one byte and a dozen instructions.
#include "search/ladder/rungs.h"
#include "search/match_masks.cuh"

namespace cudalabs::search {
namespace {

constexpr unsigned threads = 256;

__global__ void mark_by_ballot(const uint8_t *text, size_t places, Keyword keyword,
                               MatchMasks marked) {
  const size_t group = grid_thread() / warp_size;
  const unsigned lane = threadIdx.x % warp_size;
  if (group >= marked.groups) return;
  if (grid_thread() == 0) *marked.origin = 0;

  uint64_t mask = 0;
  for (unsigned turn = 0; turn < group_bits / warp_size; ++turn) {
    const size_t place = group * group_bits + turn * warp_size + lane;
    const uint64_t votes =
        __ballot_sync(all_lanes, place < places && keyword.starts_at(text + place));
    if (lane == turn / 2) mask |= votes << turn % 2 * warp_size;  // Two ballots make one mask.
  }
  marked.store_group(group, mask);
}

}  // namespace

cudaError_t ballot_masks(const uint8_t *text, size_t size, Keyword keyword, Matches matches,
                         void *workspace, size_t /*workspace_bytes*/, cudaStream_t stream) {
  const MatchMasks marked(workspace, size);
  const unsigned blocks = ceil_div(marked.groups * warp_size, threads);
  mark_by_ballot<<<blocks, threads, 0, stream>>>(text, keyword.places_in(size), keyword, marked);
  return write_matches(marked, matches, stream);
}

}  // namespace cudalabs::search
