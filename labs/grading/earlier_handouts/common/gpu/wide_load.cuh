// Reading 16 bytes with one instruction.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cudalabs {

constexpr unsigned vector_bytes = 16;

// Loads aligned data that will be read only once, and so should not take up room in the L1 cache.
__device__ inline uint4 load_once(const void *address) {
  uint4 bits;
  asm volatile("ld.global.nc.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(bits.x), "=r"(bits.y), "=r"(bits.z), "=r"(bits.w)
               : "l"(address));
  return bits;
}

// How many elements lie between `address` and the next 16-byte boundary.
template <class T>
__host__ __device__ unsigned elements_to_boundary(const T *address) {
  return -reinterpret_cast<uintptr_t>(address) % vector_bytes / sizeof(T);
}

// The first 16-byte boundary at or after `address`.
__device__ inline const uint4 *first_vector(const void *address) {
  const uintptr_t aligned =
      (reinterpret_cast<uintptr_t>(address) + vector_bytes - 1) & -uintptr_t{vector_bytes};
  return reinterpret_cast<const uint4 *>(aligned);  // NOLINT(performance-no-int-to-ptr)
}

// Calls `visit` on each T that is packed in `vector`.
template <class T, class Visit>
__device__ void for_each_element(const uint4 &vector, Visit visit) {
  T elements[vector_bytes / sizeof(T)];
  memcpy(elements, &vector, vector_bytes);
#pragma unroll
  for (const T element : elements) visit(element);
}

}  // namespace cudalabs
