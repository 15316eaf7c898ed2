// Dispatches from a NumberType, which is known only at run time, to the C++ type that it stands
// for.
#pragma once

#include <type_traits>

#include "common/gpu/host_device.h"
#include "common/half.h"
#include "common/include/cudalabs/numbers.h"

namespace cudalabs {

constexpr bool is_integer(NumberType type) { return type < NumberType::f16; }
constexpr bool is_unsigned(NumberType type) { return type < NumberType::i8; }

constexpr size_t number_bytes(NumberType type) {
  if (is_integer(type)) return size_t{1} << static_cast<int>(type) % 4;
  return type == NumberType::f64 ? 8 : type == NumberType::f32 ? 4 : 2;
}

struct TypedPointer {
  constexpr TypedPointer(NumberType of = NumberType::f64, const void *first = nullptr)
      : type(of), data(first) {}
  constexpr TypedPointer(const Numbers &numbers) : TypedPointer(numbers.type, numbers.data) {}

  constexpr const void *at(ptrdiff_t index) const {
    return static_cast<const char *>(data) + index * static_cast<ptrdiff_t>(number_bytes(type));
  }

  NumberType type;
  const void *data;
};

// Calls `work` with a typed pointer to the first number. Because this is `constexpr`, both host
// code and device code can call it.
template <class Work>
constexpr auto with_numbers(TypedPointer numbers, const Work &work) {
  switch (numbers.type) {
    case NumberType::u8:
      return work(static_cast<const uint8_t *>(numbers.data));
    case NumberType::u16:
      return work(static_cast<const uint16_t *>(numbers.data));
    case NumberType::u32:
      return work(static_cast<const uint32_t *>(numbers.data));
    case NumberType::u64:
      return work(static_cast<const uint64_t *>(numbers.data));
    case NumberType::i8:
      return work(static_cast<const int8_t *>(numbers.data));
    case NumberType::i16:
      return work(static_cast<const int16_t *>(numbers.data));
    case NumberType::i32:
      return work(static_cast<const int32_t *>(numbers.data));
    case NumberType::i64:
      return work(static_cast<const int64_t *>(numbers.data));
    case NumberType::f16:
      return work(static_cast<const Half *>(numbers.data));
    case NumberType::bf16:
      return work(static_cast<const BFloat *>(numbers.data));
    case NumberType::f32:
      return work(static_cast<const float *>(numbers.data));
    default:
      return work(static_cast<const double *>(numbers.data));
  }
}

// The same, but the pointer is to unsigned integers of the numbers' width.
template <class Work>
constexpr auto with_bits(TypedPointer numbers, const Work &work) {
  switch (number_bytes(numbers.type)) {
    case 1:
      return work(static_cast<const uint8_t *>(numbers.data));
    case 2:
      return work(static_cast<const uint16_t *>(numbers.data));
    case 4:
      return work(static_cast<const uint32_t *>(numbers.data));
    default:
      return work(static_cast<const uint64_t *>(numbers.data));
  }
}

template <class T>
Numbers numbers_at(const T *data) {
  int type = 0;
  const auto is_it = []<class U>(const U *) { return std::is_same_v<T, U>; };
  while (!with_numbers(NumberType{type}, is_it)) ++type;
  return {NumberType{type}, data};
}

// Whether a float holds every value of T exactly.
template <class T>
constexpr bool fits_float = sizeof(T) <= 2 || std::is_same_v<T, float>;

// Whether numbers of type T are ever converted to `Wide`. No code is compiled for the other pairs.
template <class T, class Wide>
constexpr bool widens_to = std::is_integral_v<Wide> ? std::is_integral_v<T>
                                                    : std::is_same_v<Wide, double> || fits_float<T>;

}  // namespace cudalabs
