#include "search/harness/cub_peer.h"

#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_select.cuh>
#include <iterator>

#include "common/arithmetic.h"

namespace cudalabs::search {

// An output iterator that drops what does not fit.
struct BoundedOutput {
  using iterator_category = std::random_access_iterator_tag;
  using value_type = uint64_t;
  using difference_type = ptrdiff_t;
  using pointer = void;
  using reference = BoundedOutput;

  Matches matches;
  size_t index = 0;

  __host__ __device__ BoundedOutput operator+(size_t step) const { return {matches, index + step}; }
  __device__ BoundedOutput operator[](size_t step) const { return *this + step; }
  __device__ BoundedOutput operator*() const { return *this; }
  __device__ BoundedOutput &operator=(uint64_t offset) {
    if (index < matches.capacity) matches.offsets[index] = offset;
    return *this;
  }
};

namespace {

// CUB keeps a few bytes for each thousand places or so.
size_t select_scratch_bytes(size_t places) { return round_up(8192 + places / 16, 256); }

template <class Test>
cudaError_t select_places(size_t places, Test test, Matches matches, void *scratch,
                          cudaStream_t stream) {
  if (CUB_VERSION < 200800 && places > INT32_MAX)
    return cudaErrorNotSupported;  // It counts in int.
  size_t scratch_bytes = select_scratch_bytes(places);
  return cub::DeviceSelect::If(scratch, scratch_bytes, thrust::counting_iterator<uint64_t>(0),
                               BoundedOutput{matches}, matches.total, places, test, stream);
}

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
