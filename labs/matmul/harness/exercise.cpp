// The exercise: how a result is judged, and what is timed beside it.
#include <memory>

#include "matmul/harness/lab.h"
#include "matmul/tool/verify.h"

namespace cudalabs::matmul {
namespace {

constexpr const char *floor_name = "cublas-int8";

size_t floor_side(size_t side) { return side / 16 * 16; }

// The floor's two inputs are the low bytes of A and of B's transpose, ready-made.
std::vector<int8_t> low_bytes(const Matrix &matrix, bool transposed) {
  const size_t k = floor_side(transposed ? matrix.rows : matrix.columns);
  std::vector<int8_t> bytes(floor_side(matrix.rows) * floor_side(matrix.columns));
  for (size_t i = 0; i < bytes.size(); ++i)
    bytes[i] = static_cast<int8_t>(transposed ? matrix.at(i % k, i / k) : matrix.at(i / k, i % k));
  return bytes;
}

cudaError_t run_floor(const Call &call) {
  const Product p = product_of(call);
  return cublas_int8(static_cast<const int8_t *>(call.inputs[2]),
                     static_cast<const int8_t *>(call.inputs[3]), p.c, floor_side(p.m),
                     floor_side(p.n), floor_side(p.k), call.stream);
}

}  // namespace

Problem problem_of(Matrix a, Matrix b, std::vector<int32_t> gold, size_t c_padding,
                   size_t misalignment, bool suits_cublas) {
  struct Data {
    Matrix a, b;
    std::vector<int32_t> gold;
    std::vector<int8_t> low_a = {}, low_b = {};
  };
  const auto data = std::make_shared<Data>(Data{std::move(a), std::move(b), std::move(gold)});
  if (suits_cublas) {
    data->low_a = low_bytes(data->a, false);
    data->low_b = low_bytes(data->b, true);
  }
  const auto find_fault = [=](Bytes output) -> Fault {
    if (output.empty()) return std::nullopt;
    const Product p = product_of(data->a, data->b, view_as<int32_t>(output).data(), c_padding);
    for (size_t row = 0; row + 1 < p.m; ++row) {
      const Bytes gap = std::as_bytes(std::span(p.c + row * p.ldc + p.n, c_padding));
      if (std::ranges::count(gap, std::byte{poison}) != std::ssize(gap))
        return concat("the padding after row ", row, " of C was written");
    }
    return data->gold.empty() ? verify_product(p)
                              : compare_every_element(p, data->gold.data(), p.ldc);
  };
  // Each matrix gets its own range, so that a second call seldom has as many digits as the first.
  const auto with_other_data = [=](Random &random) {
    Matrix other[] = {data->a, data->b};
    for (Matrix &matrix : other) {
      const int32_t high = INT32_MAX >> 8 * random.below(4) >> 1;
      matrix.fill({-high, high}, random);
    }
    return problem_of(std::move(other[0]), std::move(other[1]), {}, c_padding, misalignment,
                      suits_cublas);
  };
  Operands operands = operands_of(data->a, data->b, c_padding);
  for (const auto *low : {&data->low_a, &data->low_b})
    operands.inputs.push_back(std::as_bytes(std::span(*low)));
  const size_t operations = 2 * data->a.rows * data->a.columns * data->b.columns;
  Problem problem{operands, operations, find_fault, with_other_data, {misalignment, misalignment}};
  problem.variant_for = [suits_cublas](const Variant &same) {
    return suits_cublas || same.name != floor_name ? &same : nullptr;
  };
  return problem;
}

Lab exercise() {
  Variant floor{
      .name = floor_name, .run = run_floor, .is_floor = true, .beyond_simulator = "cuBLAS"};
#ifndef HAVE_CUBLAS
  floor.is_built = false;
#endif
  return {.name = "matmul",
          .summary = "Multiplies two matrices of int32, exactly modulo 2^32.",
          .throughput_unit = "Gop/s",
          .options = {{"size",
                       "N|MxNxK",
                       {Command::classic},
                       "A is M by K, and B is K by N (default: 512)"}},
          .variants = {on_gpu(), floor},
          .cases = cases(),
          .random_problem = random_problem,
          .largest_simulated_case = 1 << 22};
}

}  // namespace cudalabs::matmul
