// The benchmarks with a short side, and their floor.
#include "common/harness/machine.h"
#include "matmul/harness/extra_cases.h"

namespace cudalabs::matmul {
namespace {

// A matrix of under a hundredth of the bytes is left out, since its launch would slow the floor.
template <class P>
cudaError_t move_matrices(const Call &call) {
  const P p = product_of<P>(call);
  const auto bytes = [&](size_t rows, size_t columns) {
    const size_t all = p.m * p.k + p.k * p.n + p.m * p.n;
    return rows * columns < all / 100 ? 0 : rows * columns * sizeof(IntOf<P>);
  };
  for (const auto &[matrix, size] : {std::pair{p.a, bytes(p.m, p.k)}, {p.b, bytes(p.k, p.n)}}) {
    const cudaError_t status = read_floor(matrix, 1, size, size, p.c, call.stream);
    if (status != cudaSuccess) return status;
  }
  const size_t written = bytes(p.m, p.n);
  return written == 0 ? cudaSuccess : cudaMemsetAsync(p.c, 0, written, call.stream);
}

template <class P>
MatrixOf<P> drawn_in_parallel(size_t rows, size_t columns, ValueRange range, Random &random) {
  MatrixOf<P> matrix(rows, columns);
  for_each_seeded_block(rows * columns, random, [&](size_t begin, size_t end, Random &draws) {
    for (size_t i = begin; i < end; ++i)
      matrix.values[i] = static_cast<IntOf<P>>(range.draw(draws));
  });
  return matrix;
}

// At these sizes, the CPU path gives the expected answer. `check` compares it with the reference.
template <class P = Product>
Case thin(const char *name, size_t m, size_t n, size_t k, ValueRange range = any_value) {
  const auto make = [=](Random &random) {
    MatrixOf<P> a = drawn_in_parallel<P>(m, k, range, random);
    MatrixOf<P> b = drawn_in_parallel<P>(k, n, range, random);
    std::vector<IntOf<P>> gold(m * n);
    cpu_matmul(product_of(a, b, gold.data()));
    Arguments arguments = arguments_of(std::move(a), std::move(b), 0, /*suits_cublas=*/false);
    Problem problem = problem_of(rules<P>(false), arguments.with_answer(std::move(gold)));
    problem.variant_for = [](const Variant &it) { return it.name != floor_name ? &it : nullptr; };
    return std::is_same_v<P, Product> ? problem : with_int64_variants(problem);
  };
  return {name, Size::timed, make, {"opt", "move"}};
}

}  // namespace

template <class P>
Variant move_floor() {
  return {.name = "move", .run = move_matrices<P>, .is_floor = true};
}
template Variant move_floor<Product>();
template Variant move_floor<ProductI64>();

std::vector<Case> thin_cases() {
  return {
      thin("matrix-vector", 16384, 1, 16384),
      thin("vector-matrix", 1, 16384, 16384),
      thin("dot", 1, 1, 1 << 26),
      thin("small-k", 16384, 16384, 8),
      thin("tall", 1 << 20, 64, 64),
      thin("long-k-bytes", 512, 512, 1 << 18, {INT8_MIN, INT8_MAX}),
      thin<ProductI64>("matrix-vector-int64", 8192, 1, 16384, any_int64),
      thin<ProductI64>("vector-matrix-int64", 1, 8192, 16384, any_int64),
      thin<ProductI64>("dot-int64", 1, 1, 1 << 25, any_int64),
      thin<ProductI64>("small-k-int64", 8192, 16384, 8, any_int64),
      thin<ProductI64>("tall-int64", 1 << 19, 64, 64, any_int64),
      thin<ProductI64>("long-k-small-int64", 100, 100, 1'000'000, small_values),
  };
}

}  // namespace cudalabs::matmul
