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

// How many elements `address` lies past a 16-byte boundary.
template <class T>
__host__ __device__ unsigned misalignment(const T *address) {
  return reinterpret_cast<uintptr_t>(address) % vector_bytes / sizeof(T);
}

// The part of a row that falls in one aligned 16 bytes: all of them, except at the row's ends.
template <class T>
class Vector {
 public:
  static constexpr unsigned capacity = vector_bytes / sizeof(T);

  Vector() = default;

  // Starts to load vector number `index` of a row. Nothing outside the row is read.
  __device__ Vector(const T *row, size_t width, size_t index) {
    const unsigned skipped = misalignment(row);
    const T *aligned = row - skipped + index * capacity;
    const auto left = static_cast<ptrdiff_t>(skipped + width - index * capacity);
    begin_ = index == 0 ? skipped : 0;
    end_ = left >= ptrdiff_t{capacity} ? capacity : max(static_cast<int>(left), 0);
    if (is_whole()) {
      const uint4 bits = load_once(aligned);
      memcpy(elements_, &bits, vector_bytes);
    } else {
      for_each_index([&](unsigned i) { elements_[i] = aligned[i]; });
    }
  }

  template <class Visit>
  __device__ void for_each(Visit visit) const {
    if (is_whole()) {
#pragma unroll
      for (const T element : elements_) visit(element);
    } else {
      for_each_index([&](unsigned i) { visit(elements_[i]); });
    }
  }

 private:
  __device__ bool is_whole() const { return end_ - begin_ == capacity; }

  // Unrolled over every index, because an array stays in registers only under constant indexes.
  template <class Visit>
  __device__ void for_each_index(Visit visit) const {
#pragma unroll
    for (unsigned i = 0; i < capacity; ++i) {
      if (begin_ <= i && i < end_) visit(i);
    }
  }

  T elements_[capacity] = {};
  unsigned begin_ = 0;
  unsigned end_ = 0;
};

}  // namespace cudalabs
