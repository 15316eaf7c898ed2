// Arrays with strides, for the cases: where their numbers lie, and random shapes and layouts.
#pragma once

#include <numeric>

#include "common/harness/random_data.h"
#include "common/harness/typed_numbers.h"
#include "common/huge_pages.h"
#include "common/numbers/view.h"

namespace cudalabs {

// Draws the number at a place in an array's buffer. A long double holds any number of any type.
// Threads share the function.
using DrawNumber = std::function<long double(Random &, size_t place)>;

// An array in a buffer that is just long enough.
struct Placement {
  Placement(NumberType of, const Shape &shape, const std::optional<Strides> &given)
      : type(of), strides(given), extent(shape.size() == 0 ? 0 : 1) {
    const Strides all = strides_of({type, nullptr, strides}, shape);
    for (size_t axis = 0; axis < shape.axes && shape.size() > 0; ++axis) {
      const size_t reach = std::abs(all[axis]) * (shape.lengths[axis] - 1);
      extent += reach;
      first += all[axis] < 0 ? reach : 0;
    }
  }

  Numbers in(const void *buffer) const {
    return {type, buffer == nullptr ? nullptr : TypedPointer(type, buffer).at(first), strides};
  }

  // The gaps get numbers too, so that reading one of them gives a wrong result.
  std::vector<std::byte> drawn(const DrawNumber &number, Random &random) const {
    auto buffer = large_buffer<std::vector<std::byte>>(extent * number_bytes(type));
    for_each_seeded_block(extent, random, [&](size_t begin, size_t end, Random &draws) {
      store_numbers(type, buffer.data(), begin, end, [&](size_t i) { return number(draws, i); });
    });
    return buffer;
  }

  NumberType type;
  std::optional<Strides> strides;
  size_t extent, first = 0;  // In numbers.
};

inline NumberType random_type(Random &random, NumberType last = NumberType::bf16) {
  return static_cast<NumberType>(random.between(0, static_cast<int>(last)));
}

// One to four axes, with about `size` numbers in all.
inline Shape random_shape(size_t size, Random &random) {
  Shape shape{1 + random.below(4)};
  for (size_t axis = 0; axis < shape.axes; ++axis) {
    const bool is_last = axis + 1 == shape.axes;
    shape.lengths[axis] = is_last ? size : 1 + random.size(std::bit_width(size) * 2 / 3 + 1);
    size = std::max<size_t>(size / shape.lengths[axis], 1);
  }
  std::swap(shape.lengths[random.below(shape.axes)], shape.lengths[shape.axes - 1]);
  shape.batch_axes = random.below(2) * random.below(shape.axes + 1);
  return shape;
}

// Those of a view of a larger array. It may be transposed, cropped, strided, reversed or broadcast.
inline Strides random_strides(const Shape &shape, Random &random) {
  std::vector<size_t> order(shape.axes);
  std::iota(order.rbegin(), order.rend(), 0);
  for (size_t &axis : order) {
    if (random.below(3) == 0) std::swap(axis, order[random.below(shape.axes)]);
  }
  Strides strides{};
  ptrdiff_t stride = 1;
  for (const size_t axis : order) {
    const uint32_t kind = random.below(16);
    stride *= kind == 0 ? 3 : 1;
    strides[axis] = kind == 1 ? 0 : kind < 4 ? -stride : stride;
    stride *= static_cast<ptrdiff_t>(shape.lengths[axis] + (kind > 13 ? kind - 13 : 0));
  }
  return strides;
}

}  // namespace cudalabs
