// What every kernel and its entry point need: argument checks, the size of the device and the grid.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "common/arguments.h"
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

// If CUDA cannot answer, this is 1, and the launch that follows reports the error.
inline unsigned device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 1;
  if (cudaGetDevice(&device) == cudaSuccess) cudaDeviceGetAttribute(&value, attribute, device);
  return value;
}

inline unsigned multiprocessor_count() { return device_attribute(cudaDevAttrMultiProcessorCount); }

// The most that a block can ask for. `make SHARED_KIB=64` lowers it, to try an older GPU's paths.
inline unsigned shared_bytes_a_block() {
#ifdef SHARED_KIB
  return std::min(device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin), SHARED_KIB * 1024U);
#else
  return device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
#endif
}

// A kernel must ask before it has more than 48 KiB of shared memory.
template <class Kernel>
cudaError_t allow_shared_bytes(Kernel *kernel, size_t bytes) {
  return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                              static_cast<int>(bytes));
}

// Enough blocks of `threads` to fill every multiprocessor, for a grid-stride loop.
inline unsigned resident_blocks(unsigned threads) {
  const unsigned capacity = device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  return multiprocessor_count() * std::max(1U, capacity / threads);
}

__device__ inline size_t grid_thread() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

__device__ inline size_t grid_size() { return size_t{gridDim.x} * blockDim.x; }

// A whole warp calls this.
__device__ inline unsigned warp_or(unsigned bits) {
#if __CUDA_ARCH__ >= 800
  return __reduce_or_sync(all_lanes, bits);
#else
  for (int step = 1; step < int{warp_size}; step *= 2)
    bits |= __shfl_xor_sync(all_lanes, bits, step);
  return bits;
#endif
}

// Every block calls this once, and the last then sees what all the others wrote before. `arrivals`
// is zero at the launch, and again at its end.
__device__ inline bool is_last_block(uint32_t *arrivals) {
  __syncthreads();
  bool is_last = false;
  if (threadIdx.x == 0) {
    __threadfence();
    is_last = atomicInc(arrivals, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  return __syncthreads_or(is_last) != 0;
}

// CUDA's 64-bit atomics take `unsigned long long`, which is not the same type as uint64_t.
__device__ inline uint64_t atomic_add(uint64_t *counter, uint64_t value) {
  return atomicAdd(reinterpret_cast<unsigned long long *>(counter), value);
}

__device__ inline uint32_t atomic_add(uint32_t *counter, uint32_t value) {
  return atomicAdd(counter, value);
}

// Reads a 64-bit counter that other blocks may be changing with atomics. A plain load would race.
__device__ inline uint64_t load_relaxed(const void *counter) {
  uint64_t value;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(counter));
  return value;
}

}  // namespace cudalabs
