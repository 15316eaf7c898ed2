// Helpers for kernels and the functions that launch them: the device's limits, a thread's index in
// the grid, and 64-bit atomics.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "common/arguments.h"
#include "common/arithmetic.h"
#include "common/gpu/return_if_failed.h"

namespace cudalabs {

constexpr unsigned warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;

// Returns 1 if the query fails. The launch that follows then reports the error.
inline unsigned device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 1;
  if (cudaGetDevice(&device) == cudaSuccess) cudaDeviceGetAttribute(&value, attribute, device);
  return value;
}

inline unsigned multiprocessor_count() { return device_attribute(cudaDevAttrMultiProcessorCount); }

// The most shared memory that a block can have. `make SHARED_KIB=64` lowers it, to test the code
// for older GPUs.
inline unsigned shared_bytes_a_block() {
#ifdef SHARED_KIB
  return std::min(device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin), SHARED_KIB * 1024U);
#else
  return device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
#endif
}

// A kernel must opt in before it can have more than 48 KiB of shared memory.
template <class Kernel>
cudaError_t allow_shared_bytes(Kernel *kernel, size_t bytes) {
  return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                              static_cast<int>(bytes));
}

// The number of blocks of `threads` threads that fills every SM, for a grid-stride loop.
inline unsigned resident_blocks(unsigned threads) {
  const unsigned capacity = device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  return multiprocessor_count() * std::max(1U, capacity / threads);
}

// Copies what the stream's kernels write to the host, and waits for it.
inline cudaError_t fetch(void *to, const void *from, size_t bytes, cudaStream_t stream) {
  RETURN_IF_FAILED(cudaGetLastError());
  RETURN_IF_FAILED(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream));
  return cudaStreamSynchronize(stream);
}

__device__ inline size_t grid_thread() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

__device__ inline size_t grid_size() { return size_t{gridDim.x} * blockDim.x; }

__device__ inline void prefetch_to_l2(const void *address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// The bitwise OR over all lanes. The whole warp must call this.
__device__ inline unsigned warp_or(unsigned bits) {
#if __CUDA_ARCH__ >= 800
  return __reduce_or_sync(all_lanes, bits);
#else
  for (int step = 1; step < int{warp_size}; step *= 2)
    bits |= __shfl_xor_sync(all_lanes, bits, step);
  return bits;
#endif
}

// The sum over all lanes. The whole warp must call this.
template <class T>
__device__ T warp_sum(T value) {
  for (int step = 1; step < int{warp_size}; step *= 2)
    value += __shfl_xor_sync(all_lanes, value, step);
  return value;
}

// Returns true in the last block to arrive, which can then see all that the other blocks wrote
// before. Every block must call this once. `arrivals` must be zero at the launch, and is zero again
// at the end.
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

// The same for a word of shared memory, which other threads of the block may be changing.
template <class T>
__device__ T load_relaxed_shared(const T *word) {
  const auto address = static_cast<uint32_t>(__cvta_generic_to_shared(word));
  T value;
  if constexpr (sizeof(T) == 2)
    asm volatile("ld.relaxed.cta.shared.u16 %0, [%1];" : "=h"(value) : "r"(address));
  if constexpr (sizeof(T) == 4)
    asm volatile("ld.relaxed.cta.shared.u32 %0, [%1];" : "=r"(value) : "r"(address));
  if constexpr (sizeof(T) == 8)
    asm volatile("ld.relaxed.cta.shared.u64 %0, [%1];" : "=l"(value) : "r"(address));
  return value;
}

// values[i], for an array in registers. Those have no addresses, so it chooses half by half.
template <unsigned First = 0, unsigned Count = 0, class T, unsigned Size>
__device__ T pick(const T (&values)[Size], unsigned i) {
  constexpr unsigned half = (Count == 0 ? Size : Count) / 2;
  if constexpr (half == 0) {
    return values[First];
  } else {
    const T low = pick<First, half>(values, i), high = pick<First + half, half>(values, i);
    return (i & half) == 0 ? low : high;
  }
}

}  // namespace cudalabs
