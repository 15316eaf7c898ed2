// The matmul lab as the harness sees it, and how a product is judged.
#pragma once

#include <limits>

#include "common/harness/exercise.h"
#include "matmul/tool/calls.h"
#include "matmul/tool/verify.h"

namespace cudalabs::matmul {

constexpr const char *floor_name = "cublas-int8";

inline size_t floor_side(size_t side) { return side / 16 * 16; }

// The floor's two inputs are prepared beforehand: the low bytes of A and of B's transpose.
std::vector<int8_t> low_bytes(const auto &matrix, bool transposed) {
  const size_t k = floor_side(transposed ? matrix.rows : matrix.columns);
  std::vector<int8_t> bytes(floor_side(matrix.rows) * floor_side(matrix.columns));
  for (size_t i = 0; i < bytes.size(); ++i)
    bytes[i] = static_cast<int8_t>(transposed ? matrix.at(i % k, i / k) : matrix.at(i / k, i % k));
  return bytes;
}

// Each row of C is followed by `c_padding` elements.
template <class P>
Arguments arguments_of(MatrixOf<P> a, MatrixOf<P> b, size_t c_padding = 0,
                       bool suits_cublas = true) {
  const P p = product_of(a, b, nullptr, c_padding);
  const OutputArray<IntOf<P>> c{"C", {Matrix::extent(p.m, p.n, p.ldc)}};
  std::vector<int8_t> low_a, low_b;
  if (suits_cublas) low_a = low_bytes(a, false), low_b = low_bytes(b, true);
  return Arguments(p.m, p.n, p.k, std::move(a.values), p.lda, std::move(b.values), p.ldb, c, p.ldc,
                   std::move(low_a), std::move(low_b));
}

// The reference is too slow for a large product. So every element is compared only if the product
// is small, or its answer is given.
template <class P = Product>
Rules rules(bool suits_cublas = true) {
  const auto find_fault = [](const Arguments &of, Bytes c) -> Fault {
    if (c.empty()) return std::nullopt;
    const P p = product_of<P>(of.call_on_host(c));
    for (size_t row = 0; row + 1 < p.m; ++row) {
      if (!is_poison(std::as_bytes(std::span(p.c + row * p.ldc + p.n, p.ldc - p.n))))
        return concat("the padding after row ", row, " of C was written");
    }
    if (of.gold.empty()) return verify_product(p);
    return compare_every_element(p, view_as<IntOf<P>>(of.gold).data(), p.ldc);
  };
  // Each matrix gets its own range, so that a second call seldom has as many digits as the first.
  const auto other_data = [suits_cublas](const Sizes &sizes, Random &random) {
    const auto [m, n, k, lda, ldb, ldc] = sizes;
    MatrixOf<P> a(m, k, lda - k), b(k, n, ldb - n);
    for (MatrixOf<P> *matrix : {&a, &b}) {
      const int64_t high =
          std::numeric_limits<IntOf<P>>::max() >> 8 * random.below(sizeof(IntOf<P>)) >> 1;
      matrix->fill({-high, high}, random);
    }
    return arguments_of(std::move(a), std::move(b), ldc - n, suits_cublas);
  };
  const auto work = [](const Operands &of) { return 2 * of.sizes[0] * of.sizes[1] * of.sizes[2]; };
  return {.find_fault = find_fault, .other_data = other_data, .work = work};
}

struct Layout {
  size_t m, n, k;
  size_t padding = 0;  // After each row of all three matrices.
  size_t misalignment = 0;
};

template <class P = Product>
Inputs filled(Layout layout, const auto &fill_a, const auto &fill_b) {
  return [=](Random &random) {
    MatrixOf<P> a(layout.m, layout.k, layout.padding);
    MatrixOf<P> b(layout.k, layout.n, layout.padding);
    fill_a(a, random);
    fill_b(b, random);
    return arguments_of(std::move(a), std::move(b), layout.padding)
        .misaligned_by({layout.misalignment, layout.misalignment});
  };
}

// The floor: one product of bytes by cuBLAS, which has no product of int32. It gets the layout that
// it is fastest with: `a` is m by k and `b_transposed` n by k, and the sides are multiples of 16.
cudaError_t cublas_int8(const int8_t *a, const int8_t *b_transposed, int32_t *c, size_t m, size_t n,
                        size_t k, cudaStream_t stream);

Lab handout_lab();  // With only `opt` and the floor.
Lab lab();          // With every variant, and with `run`.

}  // namespace cudalabs::matmul
