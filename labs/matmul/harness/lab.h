// The matmul lab as the harness sees it.
#pragma once

#include "common/harness/lab.h"
#include "matmul/opt_matmul.h"
#include "matmul/tool/matrix.h"

namespace cudalabs::matmul {

// With `gold`, every element is compared, however large the product.
Problem problem_of(Matrix a, Matrix b, std::vector<int32_t> gold = {}, size_t c_padding = 0,
                   size_t misalignment = 0, bool suits_cublas = true);

// The floor: one product of bytes by cuBLAS, which has no product of int32. It gets the layout that
// it is fastest with: `a` is m by k and `b_transposed` n by k, and the sides are multiples of 16.
cudaError_t cublas_int8(const int8_t *a, const int8_t *b_transposed, int32_t *c, size_t m, size_t n,
                        size_t k, cudaStream_t stream);

std::vector<Case> cases();
Problem random_problem(Random &random);
Lab exercise();  // What a handout has: `opt`, the floor and the cases.
Lab lab();       // The exercise, with every other variant and with `run`.

inline Product product_of(const Call &call) {
  const auto [m, n, k, lda, ldb, ldc] = call.sizes;
  const auto input = [&](size_t i) { return static_cast<const int32_t *>(call.inputs[i]); };
  return {m, n, k, input(0), lda, input(1), ldb, static_cast<int32_t *>(call.output), ldc};
}

// How the harness calls the lab's entry point, or another of its type.
inline Variant on_gpu(const char *name = "opt", decltype(opt_matmul) *kernel = opt_matmul,
                      size_t (*bytes)(size_t, size_t, size_t) = opt_matmul_workspace_bytes) {
  const auto run = [=](const Call &call) {
    return kernel(product_of(call), call.workspace, call.workspace_bytes, call.stream);
  };
  return {name, Backend::cuda, run, [=](const Sizes &of) { return bytes(of[0], of[1], of[2]); }};
}

}  // namespace cudalabs::matmul
