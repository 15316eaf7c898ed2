#include "matmul/harness/thin_cases.h"

#include "common/harness/machine.h"
#include "common/harness/seeded_blocks.h"
#include "matmul/library/cpu_matmul.h"

namespace cudalabs::matmul {
namespace {

// A matrix of under a hundredth of the bytes is left out, since its launch would slow the floor.
cudaError_t move_matrices(const Call &call) {
  const Product p = product_of(call);
  const auto bytes = [&](size_t rows, size_t columns) {
    const size_t all = p.m * p.k + p.k * p.n + p.m * p.n;
    return rows * columns < all / 100 ? 0 : rows * columns * sizeof(int32_t);
  };
  for (const auto &[matrix, size] : {std::pair{p.a, bytes(p.m, p.k)}, {p.b, bytes(p.k, p.n)}}) {
    const cudaError_t status = read_floor(matrix, 1, size, size, p.c, call.stream);
    if (status != cudaSuccess) return status;
  }
  const size_t written = bytes(p.m, p.n);
  return written == 0 ? cudaSuccess : cudaMemsetAsync(p.c, 0, written, call.stream);
}

Matrix drawn_in_parallel(size_t rows, size_t columns, ValueRange range, Random &random) {
  Matrix matrix(rows, columns);
  for_each_seeded_block(rows * columns, random, [&](size_t begin, size_t end, Random &draws) {
    for (size_t i = begin; i < end; ++i)
      matrix.values[i] = static_cast<int32_t>(draws.between(range.low, range.high));
  });
  return matrix;
}

// At these sizes, the CPU path gives the expected answer. `check` compares it with the reference.
Case thin(const char *name, size_t m, size_t n, size_t k, ValueRange range = any_value) {
  const auto make = [=](Random &random) {
    Matrix a = drawn_in_parallel(m, k, range, random);
    Matrix b = drawn_in_parallel(k, n, range, random);
    std::vector<int32_t> gold(m * n);
    cpu_matmul(product_of(a, b, gold.data()));
    return problem_of(std::move(a), std::move(b), std::move(gold), 0, 0, /*suits_cublas=*/false);
  };
  return {name, Size::timed, make, {"opt", "move"}};
}

}  // namespace

Variant move_floor() { return {.name = "move", .run = move_matrices, .is_floor = true}; }

std::vector<Case> thin_cases() {
  return {
      thin("matrix-vector", 16384, 1, 16384),
      thin("vector-matrix", 1, 16384, 16384),
      thin("dot", 1, 1, 1 << 26),
      thin("small-k", 16384, 16384, 8),
      thin("tall", 1 << 20, 64, 64),
      thin("long-k-bytes", 512, 512, 1 << 18, {INT8_MIN, INT8_MAX}),
  };
}

}  // namespace cudalabs::matmul
