// What every kernel and its entry point need: argument checks, the size of the device and the grid.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "common/arithmetic.h"

// Leaves an entry point at the first CUDA call that fails.
#define RETURN_IF_FAILED(call)                                \
  do {                                                        \
    const cudaError_t status_of_call = (call);                \
    if (status_of_call != cudaSuccess) return status_of_call; \
  } while (false)

namespace cudalabs {

constexpr unsigned warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;

// No array may reach further, from its first element to its last.
constexpr size_t max_array_bytes = size_t{500} << 30;

inline bool holds(const void *workspace, size_t workspace_bytes, size_t needed_bytes) {
  return workspace != nullptr && reinterpret_cast<uintptr_t>(workspace) % 16 == 0 &&
         workspace_bytes >= needed_bytes;
}

// An empty array may be null.
template <class T>
bool is_valid_array(const T *data, size_t height, size_t width, size_t pitch) {
  if (height == 0 || width == 0) return true;
  return data != nullptr && reinterpret_cast<uintptr_t>(data) % sizeof(T) == 0 && width <= pitch &&
         height <= max_array_bytes / sizeof(T) / pitch;
}

template <class T>
bool is_valid_array(const T *data, size_t size) {
  return is_valid_array(data, 1, size, size);
}

// If CUDA cannot answer, this is 1, and the launch that follows reports the error.
inline unsigned device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 1;
  if (cudaGetDevice(&device) == cudaSuccess) cudaDeviceGetAttribute(&value, attribute, device);
  return value;
}

inline unsigned multiprocessor_count() { return device_attribute(cudaDevAttrMultiProcessorCount); }

// Enough blocks of `threads` to fill every multiprocessor, for a grid-stride loop.
inline unsigned resident_blocks(unsigned threads) {
  const unsigned capacity = device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  return multiprocessor_count() * std::max(1U, capacity / threads);
}

__device__ inline size_t grid_thread() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

__device__ inline size_t grid_size() { return size_t{gridDim.x} * blockDim.x; }

// CUDA's 64-bit atomics take `unsigned long long`, which is not the same type as uint64_t.
__device__ inline uint64_t atomic_add(uint64_t *counter, uint64_t value) {
  return atomicAdd(reinterpret_cast<unsigned long long *>(counter), value);
}

__device__ inline uint32_t atomic_add(uint32_t *counter, uint32_t value) {
  return atomicAdd(counter, value);
}

}  // namespace cudalabs
