// Owners of memory and of streams. Each throws when CUDA refuses.
#pragma once

#include <memory>

#include "common/gpu/device.h"

namespace cudalabs {

struct OutOfMemory : SystemError {
  using SystemError::SystemError;
};

// Uninitialized bytes, aligned to 256.
using Memory = std::unique_ptr<std::byte, void (*)(std::byte *)>;

inline Memory host_memory(size_t bytes) {
  void *block = nullptr;
  if (posix_memalign(&block, 256, bytes) != 0)
    throw OutOfMemory("out of memory: ", bytes, " bytes were needed");
  return {static_cast<std::byte *>(block), [](std::byte *owned) { std::free(owned); }};
}

inline Memory device_memory(size_t bytes) {
  void *block = nullptr;
  const cudaError_t status = cudaMalloc(&block, std::max<size_t>(bytes, 1));
  if (status != cudaSuccess) cudaGetLastError();  // Or the next launch would report it again.
  size_t free = 0, total = 0;
  if (status == cudaErrorMemoryAllocation && cudaMemGetInfo(&free, &total) == cudaSuccess)
    throw OutOfMemory("out of GPU memory: ", bytes, " bytes were needed, and ", free, " are free");
  check_cuda(status, "allocating on the GPU");
  return {static_cast<std::byte *>(block), [](std::byte *owned) { cudaFree(owned); }};
}

using Stream = std::unique_ptr<CUstream_st, void (*)(cudaStream_t)>;

inline Stream new_stream() {
  cudaStream_t stream = nullptr;
  CHECK_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, [](cudaStream_t owned) { cudaStreamDestroy(owned); }};
}

}  // namespace cudalabs
