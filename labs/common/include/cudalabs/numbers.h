// Describes an array as NumPy, CuPy or PyTorch holds it: of any type, and with any strides. The
// functions that take these read the array where it lies.
#ifndef CUDALABS_NUMBERS_H
#define CUDALABS_NUMBERS_H

#include <array>
#include <cstddef>
#include <optional>

namespace cudalabs {

// f16 is IEEE half precision, like CUDA's __half. bf16 is like its __nv_bfloat16.
enum class NumberType { u8, u16, u32, u64, i8, i16, i32, i64, f16, f32, f64, bf16 };

constexpr size_t max_axes = 8;

// For each axis, how many numbers apart its neighbours lie. A stride may be negative or zero.
using Strides = std::array<ptrdiff_t, max_axes>;

// An array has at most 500 GiB of numbers, which span at most as much memory.
struct Numbers {
  NumberType type = NumberType::f64;
  const void *data = nullptr;           // The number whose indexes are all zero.
  std::optional<Strides> strides = {};  // By default, the array is row-major and has no gaps.
};

// The first `batch_axes` axes divide an array into series, each of which gets its own result. The
// results come in row-major order. For example, {2, {3, 1000}, 1} is 3 series of 1000 numbers. To
// make a series of each column instead, swap the two lengths and the two strides.
struct Shape {
  size_t axes = 0;
  std::array<size_t, max_axes> lengths = {};
  size_t batch_axes = 0;

  size_t series() const { return product(0, batch_axes); }
  size_t series_length() const { return product(batch_axes, axes); }
  size_t size() const { return product(0, axes); }

 private:
  size_t product(size_t first, size_t end) const {
    size_t all = 1;
    for (size_t axis = first; axis < end && axis < max_axes; ++axis) all *= lengths[axis];
    return all;
  }
};

}  // namespace cudalabs

#endif  // CUDALABS_NUMBERS_H
