// CUB's radix sort. It takes long to compile, so it has a file of its own.
#include <cub/device/device_radix_sort.cuh>

#include "common/gpu/launch.cuh"
#include "mode/library/methods.h"

namespace cudalabs::mode {

template <class Value>
cudaError_t sort_values(const Value *values, size_t size, Value *sorted, void *spare, unsigned bits,
                        cudaStream_t stream) {
  size_t bytes = sort_spare_bytes<Value>(size);
  RETURN_IF_FAILED(cudaGetLastError());  // CUB would hide an earlier error behind its own.
  return cub::DeviceRadixSort::SortKeys(spare, bytes, values, sorted, static_cast<uint32_t>(size),
                                        0, static_cast<int>(bits), stream);
}

template cudaError_t sort_values(const int32_t *, size_t, int32_t *, void *, unsigned,
                                 cudaStream_t);
template cudaError_t sort_values(const int64_t *, size_t, int64_t *, void *, unsigned,
                                 cudaStream_t);

}  // namespace cudalabs::mode
