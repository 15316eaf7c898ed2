// In a build without nvcc, these take the place of the entry points.
#include "search/opt_search.h"

#ifdef CUDA_IS_ABSENT
size_t opt_search_workspace_bytes(size_t, size_t) { return 0; }
cudaError_t opt_search(const uint8_t *, size_t, Keyword, Matches, void *, size_t, cudaStream_t) {
  return cudaErrorNoDevice;
}
#endif
