// Writes numbers of any NumberType.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <ranges>

#include "common/numbers/number_types.h"

namespace cudalabs {

// A T near `value`. An integer stops at the ends of its range.
template <class T>
T narrowed(long double value) {
  if constexpr (std::is_same_v<T, Half>) {
    if (std::isnan(value)) return {0x7e00};
    const auto magnitudes = std::views::iota(0, 0x7c00);
    const auto is_less = [&](uint16_t bits) { return Half{bits} < std::fabs(value); };
    const auto bits = std::ranges::partition_point(magnitudes, is_less) - magnitudes.begin();
    return {static_cast<uint16_t>(bits | (value < 0 ? 0x8000 : 0))};
  } else if constexpr (std::is_same_v<T, BFloat>) {
    return {static_cast<uint16_t>(std::bit_cast<uint32_t>(static_cast<float>(value)) >> 16)};
  } else if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    return std::isnan(value) ? 0 : std::clamp<long double>(value, Limits::min(), Limits::max());
  } else {
    return static_cast<T>(value);
  }
}

inline long double narrowed(NumberType type, long double value) {
  return with_numbers(type, [&]<class T>(const T *) -> long double { return narrowed<T>(value); });
}

// Fills the numbers from `begin` up to `end` with `number(index)`.
template <class Number>
void store_numbers(NumberType type, void *array, size_t begin, size_t end, const Number &number) {
  with_numbers(type, [&]<class T>(const T *) {
    for (size_t i = begin; i < end; ++i) static_cast<T *>(array)[i] = narrowed<T>(number(i));
  });
}

}  // namespace cudalabs
