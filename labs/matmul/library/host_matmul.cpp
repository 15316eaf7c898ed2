// Products in host memory, computed on the CPU or through copies on the GPU.
#include "common/include/cudalabs/matmul.h"

#include "common/gpu/host_call.h"
#include "matmul/library/cpu/cpu_matmul.h"

namespace cudalabs {
namespace matmul {
namespace {

// On the GPU, the matrices are row-major and have no gaps. One that is broadcast is copied once.
void multiply_on_gpu(const ArrayProduct &product, size_t ldc) {
  const auto &[m, n, k, a, b, c_type, c, stack] = product;
  const auto stage = [&](Numbers &numbers, Shape shape) {
    const Strides given = strides_of(numbers, shape);
    for (size_t axis = 0; axis < product.stack.axes; ++axis) {
      if (given[axis] == 0) shape.lengths[axis] = 1;
    }
    shape.batch_axes = shape.axes - (given[shape.axes - 1] == 1 ? 1 : 0);
    const View view({numbers.type, numbers.data, given}, shape);
    numbers.strides = strides_of({}, shape);
    for (size_t axis = 0; axis < product.stack.axes; ++axis)
      (*numbers.strides)[axis] *= given[axis] != 0;
    return view;
  };
  ArrayProduct staged = product;
  const View of_a = stage(staged.a, stacked(stack, m, k)),
             of_b = stage(staged.b, stacked(stack, k, n));
  const size_t bytes = gpu_array_matmul_workspace_bytes(staged), word = number_bytes(c_type);
  const Staging gpu({of_a.size() * number_bytes(a.type), of_b.size() * number_bytes(b.type),
                     stack.size() * m * n * word, bytes});
  gpu.upload(gpu.part(0), of_a);
  gpu.upload(gpu.part(1), of_b);
  staged.a.data = gpu.part(0), staged.b.data = gpu.part(1), staged.c = gpu.part(2);
  check_cuda(gpu_array_matmul(staged, gpu.part(3), bytes, gpu.stream()), "multiplying");
  gpu.download(c, gpu.part(2), n * word, stack.size() * m, ldc * word);
}

// Only the products of plain matrices may have gaps between the rows of C.
Status multiply_on(Where where, const ArrayProduct &product, size_t ldc) {
  StackedProduct all(product);
  all.first.ldc = ldc;
  return run_on(
      where, [&] { cpu_multiply(all); }, [&] { multiply_on_gpu(product, ldc); },
      is_worth_starting_cuda(all.first.multiplications() * all.stack.size()));
}

template <class P>
Status multiply_plain_on(Where where, const P &p) {
  if (const char *flaw = find_flaw(p)) return {Status::bad_argument, flaw};
  const NumberType type = numbers_at(p.a).type;
  const auto rows = [&](const void *data, size_t leading) {
    return Numbers{type, data, Strides{static_cast<ptrdiff_t>(leading), 1}};
  };
  return multiply_on(where, {p.m, p.n, p.k, rows(p.a, p.lda), rows(p.b, p.ldb), type, p.c}, p.ldc);
}

}  // namespace
}  // namespace matmul

Status host_matmul(const Product &product, Where where) {
  return matmul::multiply_plain_on(where, product);
}

Status host_matmul_i64(const ProductI64 &product, Where where) {
  return matmul::multiply_plain_on(where, product);
}

Status host_array_matmul(const ArrayProduct &product, Where where) {
  if (const char *flaw = matmul::find_flaw(product)) return {Status::bad_argument, flaw};
  return matmul::multiply_on(where, product, product.n);
}

}  // namespace cudalabs
