// In a build without nvcc, these take the place of the entry points.
#include "common/include/cudalabs/search.h"
#include "search/opt_search.h"

#ifdef CUDA_IS_ABSENT
size_t opt_search_workspace_bytes(size_t, size_t) { return 0; }
cudaError_t opt_search(const uint8_t *, size_t, Keyword, Matches, void *, size_t, cudaStream_t) {
  return cudaErrorNoDevice;
}

namespace cudalabs {

size_t gpu_search_many_workspace_bytes(size_t, const KeywordSet &) { return 0; }
cudaError_t gpu_search_many(const uint8_t *, size_t, const KeywordSet &, const void *,
                            KeywordMatches, void *, size_t, cudaStream_t) {
  return cudaErrorNoDevice;
}

}  // namespace cudalabs
#endif
