#include "common/numbers/view.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <ranges>
#include <span>

#include "common/arguments.h"

namespace cudalabs {
namespace {

using Together = std::initializer_list<const Numbers *>;

ptrdiff_t stride_of(const Numbers &numbers, const Shape &shape, size_t axis) {
  if (numbers.strides) return (*numbers.strides)[axis];
  return static_cast<ptrdiff_t>(Shape{shape.axes, shape.lengths, axis + 1}.series_length());
}

// Takes these axes of the shape, the fastest first. An axis joins the one before it if it just
// continues that one in every array. `stride(array, axis)` gives the strides.
Axes merged(const Numbers &own, Together together, const Shape &shape,
            std::span<const size_t> order, const auto &stride) {
  Axes axes{.count = 0};
  size_t previous = 0;
  for (const size_t axis : order) {
    const size_t length = shape.lengths[axis];
    if (length == 1) continue;
    const auto continues = [&](const Numbers *array) {
      return array == nullptr || static_cast<size_t>(stride(*array, axis)) ==
                                     stride(*array, previous) * shape.lengths[previous];
    };
    if (axes.count > 0 && continues(&own) && std::ranges::all_of(together, continues)) {
      axes.lengths[axes.count - 1] = axes.lengths[axes.count - 1] * length;
    } else {
      axes.strides[axes.count] = stride(own, axis);
      axes.lengths[axes.count++] = length;
    }
    axes.size *= length;
    previous = axis;
  }
  axes.count = std::max(axes.count, 1U);
  return axes;
}

template <class Bits>
void gather(const View &view, size_t first, size_t count, Bits *to) {
  const Axes &axes = view.series;
  const ptrdiff_t stride = axes.strides[0];
  for (size_t series = first / axes.size, index = first % axes.size; count > 0;) {
    const size_t column = index - axes.lengths[0].into(index) * axes.lengths[0];
    const size_t run = std::min(count, axes.lengths[0] - column);
    const Bits *from =
        static_cast<const Bits *>(view.data) + view.batch.offset(series) + axes.offset(index);
    for (size_t i = 0; i < run; ++i) std::memcpy(to++, from + stride * ptrdiff_t(i), sizeof(Bits));
    count -= run;
    index += run;
    if (index == axes.size) index = 0, ++series;
  }
}

}  // namespace

View::View(const Numbers &numbers, const Shape &shape, Together together) : TypedPointer(numbers) {
  const Numbers &leader = together.size() == 0 ? numbers : **together.begin();
  const auto is_reversed = [&](size_t axis) {
    return axis >= shape.batch_axes && stride_of(leader, shape, axis) < 0;
  };
  const auto stride = [&](const Numbers &array, size_t axis) {
    return stride_of(array, shape, axis) * (is_reversed(axis) ? -1 : 1);
  };
  size_t all[max_axes];
  const std::span order(all, shape.axes);
  std::iota(order.rbegin(), order.rend(), 0);
  const std::span of_series = order.first(shape.axes - shape.batch_axes);
  // Subtracting 1 puts a stride of zero last.
  std::ranges::sort(of_series, {}, [&](size_t axis) { return size_t(stride(leader, axis)) - 1; });
  series = merged(numbers, together, shape, of_series, stride);
  batch = merged(numbers, together, shape, order.last(shape.batch_axes), stride);
  for (const size_t axis : of_series) {
    if (is_reversed(axis) && size() > 0)
      data = at(stride_of(numbers, shape, axis) * static_cast<ptrdiff_t>(shape.lengths[axis] - 1));
  }
}

View View::only(size_t index) const {
  View one = *this;
  one.data = at(batch.offset(index));
  one.batch = {};
  return one;
}

bool View::has_no_gaps() const {
  return series.is_contiguous() &&
         (batch.size == 1 ||
          (batch.count == 1 && batch.strides[0] == static_cast<ptrdiff_t>(series.size)));
}

bool View::is_interleaved() const {
  return batch.size > 1 && std::abs(batch.strides[0]) < std::abs(series.strides[0]);
}

const void *View::side_by_side(size_t first, size_t count, void *buffer) const {
  const size_t number = batch.size == 1 ? 0 : first / series.size;
  const size_t index = first - number * series.size;
  const size_t column = series.count == 1 ? index : index % series.lengths[0];
  if (has_no_gaps() || (series.strides[0] == 1 && column + count <= series.lengths[0]))
    return at(batch.offset(number) + series.offset(index));
  with_bits(*this, [&]<class Bits>(const Bits *) {
    gather(*this, first, count, static_cast<Bits *>(buffer));
  });
  return buffer;
}

Strides strides_of(const Numbers &numbers, const Shape &shape) {
  Strides strides{};
  for (size_t axis = 0; axis < shape.axes; ++axis) strides[axis] = stride_of(numbers, shape, axis);
  return strides;
}

const char *find_flaw(const Shape &shape) {
  if (shape.axes > max_axes || shape.batch_axes > shape.axes)
    return "a shape has at most 8 axes, which include its batch axes";
  double size = 1;
  for (size_t axis = 0; axis < shape.axes; ++axis) size *= std::max<size_t>(shape.lengths[axis], 1);
  return size > max_array_bytes ? "an array has more than 500 GiB" : nullptr;
}

const char *find_flaw(const Numbers &numbers, const Shape &shape) {
  if (numbers.type < NumberType::u8 || numbers.type > NumberType::bf16)
    return "an array's type is not a NumberType";
  if (const char *flaw = find_flaw(shape); flaw != nullptr || shape.size() == 0) return flaw;
  const size_t bytes = number_bytes(numbers.type);
  if (numbers.data == nullptr || reinterpret_cast<uintptr_t>(numbers.data) % bytes != 0)
    return "an array is null or misaligned";
  double span = 1;
  for (size_t axis = 0; axis < shape.axes; ++axis)
    span += std::fabs(stride_of(numbers, shape, axis)) * (shape.lengths[axis] - 1);
  if (std::max<double>(span, shape.size()) * bytes <= max_array_bytes) return nullptr;
  return "an array has or spans more than 500 GiB";
}

}  // namespace cudalabs
