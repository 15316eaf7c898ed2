// For the references: reads an array by the plain meaning of its shape and strides.
#pragma once

#include "common/numbers/number_types.h"

namespace cudalabs {

// How far the number with this row-major index lies from the first.
inline ptrdiff_t plain_offset(const Numbers &numbers, const Shape &shape, size_t index) {
  if (!numbers.strides) return static_cast<ptrdiff_t>(index);
  ptrdiff_t offset = 0;
  for (size_t axis = shape.axes; axis-- > 0; index /= shape.lengths[axis])
    offset += static_cast<ptrdiff_t>(index % shape.lengths[axis]) * (*numbers.strides)[axis];
  return offset;
}

// A long double holds every number of every type exactly.
template <class Wide>
Wide number_at(const Numbers &numbers, const Shape &shape, size_t index) {
  const ptrdiff_t offset = plain_offset(numbers, shape, index);
  return with_numbers(numbers, [&](const auto *first) { return static_cast<Wide>(first[offset]); });
}

}  // namespace cudalabs
