// A View is an array with its axes simplified, which is how kernels and CPU paths take one.
//
// The order within a series matters to no count. So a series' axes are reversed and sorted into the
// order of memory, and neighbours are merged where they can be. A transposed matrix then has just
// one axis, with a stride of 1, and is read as fast as any other.
#pragma once

#include <initializer_list>

#include "common/numbers/number_types.h"

namespace cudalabs {

// Divides by multiplying with a reciprocal, since a GPU has no instruction to divide.
class Divisor {
 public:
  constexpr Divisor(size_t value = 1)
      : value_(value), reciprocal_(SIZE_MAX / (value == 0 ? 1 : value)) {}

  constexpr operator size_t() const { return value_; }
  constexpr size_t into(size_t number) const {
    const size_t or_one_less = static_cast<unsigned __int128>(number) * reciprocal_ >> 64;
    return or_one_less + (number - or_one_less * value_ >= value_ ? 1 : 0);
  }

 private:
  size_t value_, reciprocal_;
};

// At least one axis. Unlike in a Shape, the first varies fastest.
struct Axes {
  size_t size = 1;
  unsigned count = 1;
  Divisor lengths[max_axes] = {};
  ptrdiff_t strides[max_axes] = {1};

  constexpr bool is_contiguous() const { return count == 1 && strides[0] == 1; }

  // How far element number `index` lies from the first.
  HOST_DEVICE ptrdiff_t offset(size_t index) const {
    return count == 1 ? static_cast<ptrdiff_t>(index) * strides[0] : offset_by_division(index);
  }

 private:
  [[gnu::noinline]] HOST_DEVICE ptrdiff_t offset_by_division(size_t index) const {
    size_t sum = 0;
    for (unsigned axis = 0; axis + 1 < count; ++axis) {
      const size_t outer = lengths[axis].into(index);
      sum += (index - outer * lengths[axis]) * strides[axis];
      index = outer;
    }
    return static_cast<ptrdiff_t>(sum + index * strides[count - 1]);
  }
};

// Number i of series s lies at batch.offset(s) + series.offset(i). A kernel should take a View as
// `const __grid_constant__`, or else each thread gets a copy in local memory.
struct View : TypedPointer {
  View() = default;
  // The array must be valid. Arrays whose numbers go in pairs must keep the same order. So each of
  // them lists them all, itself included, in `together`. The first sets the order.
  View(const Numbers &numbers, const Shape &shape,
       std::initializer_list<const Numbers *> together = {});

  HOST_DEVICE size_t size() const { return batch.size * series.size; }

  // Series number `index` alone.
  View only(size_t index) const;

  // Whether each series is contiguous, and follows the one before.
  bool has_no_gaps() const;

  // Whether the same numbers of neighbouring series lie closer than a series' own do.
  bool is_interleaved() const;

  // For host memory: returns `count` numbers from number `first` on, one series after another.
  // They are copied to `buffer` unless they lie side by side already.
  const void *side_by_side(size_t first, size_t count, void *buffer) const;

  Axes batch, series;
};

// The array's strides, whether it states them or not.
Strides strides_of(const Numbers &numbers, const Shape &shape);

// Each returns what is wrong, or null. An empty array may be null.
const char *find_flaw(const Shape &shape);
const char *find_flaw(const Numbers &numbers, const Shape &shape);

}  // namespace cudalabs
