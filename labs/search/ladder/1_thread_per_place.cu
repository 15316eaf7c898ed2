// Rung 1, the classic kernel: one thread tests each place, and writes a flag for it.
//
// Two things make it correct. No thread starts where the keyword would run past the text. And the
// offsets are gathered from the flags afterwards, so they come out in order.
//
// Bottleneck: a byte is written and read again for every byte of the text, and the gathering step
// works through all of them.
#include "search/ladder/rungs.h"
#include "search/ladder/select_places.cuh"

namespace cudalabs::search {
namespace {

constexpr unsigned threads = 256;

__global__ void flag_matches(const uint8_t *text, size_t places, Keyword keyword, bool *flags) {
  const size_t place = grid_thread();
  if (place < places) flags[place] = keyword.starts_at(text + place);
}

struct IsFlagged {
  const bool *flags;
  __device__ bool operator()(uint64_t place) const { return flags[place]; }
};

}  // namespace

size_t thread_per_place_workspace_bytes(size_t size, size_t /*keyword_size*/) {
  return select_scratch_bytes(size) + size;
}

cudaError_t thread_per_place(const uint8_t *text, size_t size, Keyword keyword, Matches matches,
                             void *workspace, size_t /*workspace_bytes*/, cudaStream_t stream) {
  const size_t places = keyword.places_in(size);
  bool *flags = static_cast<bool *>(workspace) + select_scratch_bytes(size);
  flag_matches<<<places / threads + 1, threads, 0, stream>>>(text, places, keyword, flags);
  return select_places(places, IsFlagged{flags}, matches, workspace, stream);
}

}  // namespace cudalabs::search
