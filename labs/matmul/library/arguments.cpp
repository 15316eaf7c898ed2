#include "matmul/library/arguments.h"

namespace cudalabs::matmul {

Shape stacked(const Shape &stack, size_t rows, size_t columns) {
  Shape shape{stack.axes + 2, stack.lengths, stack.axes + 2};
  shape.lengths[stack.axes] = rows;
  shape.lengths[stack.axes + 1] = columns;
  return shape;
}

const char *find_flaw(const ArrayProduct &product) {
  const auto &[m, n, k, a, b, c_type, c, stack] = product;
  if (std::max({m, n, k}) > INT32_MAX) return "a side must be below 2^31";
  if (stack.axes > max_axes - 2) return "a stack has at most 6 axes";
  for (const auto &[numbers, shape] : {std::pair(a, stacked(stack, m, k)),
                                       {b, stacked(stack, k, n)},
                                       {{c_type, c}, stacked(stack, m, n)}}) {
    if (const char *flaw = cudalabs::find_flaw(numbers, shape)) return flaw;
    if (!is_integer(numbers.type)) return "the matrices must hold integers";
  }
  return nullptr;
}

StackedProduct::StackedProduct(const ArrayProduct &valid) {
  const auto &[m, n, k, a, b, c_type, c, of_stack] = valid;
  const unsigned c_bytes = number_bytes(c_type);
  const Shape outer{of_stack.axes, of_stack.lengths, of_stack.axes};
  const auto factor = [&](const Numbers &numbers, const Shape &shape, bool is_b,
                          Axes &axes) -> Factor {
    Strides strides = strides_of(numbers, shape);
    for (ptrdiff_t &stride : strides) stride *= static_cast<ptrdiff_t>(number_bytes(numbers.type));
    axes = View({NumberType::u8, nullptr, strides}, outer).batch;
    return {static_cast<const std::byte *>(numbers.data),
            number_bytes(numbers.type) > c_bytes ? c_type : numbers.type,
            strides[outer.axes + (is_b ? 1 : 0)], strides[outer.axes + (is_b ? 0 : 1)]};
  };
  first.m = m, first.n = n, first.k = k;
  first.a = factor(a, stacked(outer, m, k), false, stack.of_a);
  first.b = factor(b, stacked(outer, k, n), true, stack.of_b);
  first.c = static_cast<std::byte *>(c), first.ldc = n;
  first.c_bytes = first.exact_bytes = c_bytes;

  const bool has_one_b = stack.of_b.count == 1 && stack.of_b.strides[0] == 0;
  const ptrdiff_t row_step = m == 1 ? stack.of_a.strides[0] : first.a.row_step;
  if (has_one_b && stack.of_a.count == 1 &&
      stack.of_a.strides[0] == row_step * static_cast<ptrdiff_t>(m) &&
      m * stack.size() <= INT32_MAX) {
    first.m *= stack.size();
    first.a.row_step = row_step;
    stack = {};
  }
  // Along a side of one, any step is right. This one lets a matrix count as contiguous.
  for (const auto &[own, rows] : {std::pair(&first.a, first.m), {&first.b, n}}) {
    if (k == 1) own->k_step = rows == 1 || own == &first.a ? own->bytes() : own->bytes() * rows;
    if (rows == 1) own->row_step = own == &first.a ? own->bytes() * k : own->bytes();
  }
}

}  // namespace cudalabs::matmul
