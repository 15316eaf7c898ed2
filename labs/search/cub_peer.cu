// The vendor's way: one selection over all places, whose test compares the keyword.
#include "search/ladder/rungs.h"
#include "search/ladder/select_places.cuh"

namespace cudalabs::search {
namespace {

template <bool IgnoreCase>
struct IsMatch {
  const uint8_t *text;
  Keyword keyword;

  __device__ bool operator()(uint64_t place) const {
    return Keyword{keyword.bytes, keyword.size, IgnoreCase}.starts_at(text + place);
  }
};

}  // namespace

size_t cub_workspace_bytes(size_t size, size_t /*keyword_size*/) {
  return select_scratch_bytes(size);
}

cudaError_t cub_search(const uint8_t *text, size_t size, Keyword keyword, Matches matches,
                       void *workspace, size_t /*workspace_bytes*/, cudaStream_t stream) {
  const size_t places = keyword.places_in(size);
  return keyword.ignore_case
             ? select_places(places, IsMatch<true>{text, keyword}, matches, workspace, stream)
             : select_places(places, IsMatch<false>{text, keyword}, matches, workspace, stream);
}

}  // namespace cudalabs::search
