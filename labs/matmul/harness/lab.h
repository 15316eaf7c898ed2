// The matmul lab as the harness sees it.
#pragma once

#include "matmul/harness/problem.h"
#include "matmul/tool/calls.h"

namespace cudalabs::matmul {

// The floor: one product of bytes by cuBLAS, which has no product of int32. It gets the layout that
// it is fastest with: `a` is m by k and `b_transposed` n by k, and the sides are multiples of 16.
cudaError_t cublas_int8(const int8_t *a, const int8_t *b_transposed, int32_t *c, size_t m, size_t n,
                        size_t k, cudaStream_t stream);

std::vector<Case> cases();
Problem random_problem(Random &random);
Lab exercise();  // What a handout has: `opt`, the floor and the cases.
Lab lab();       // The exercise, with every other variant and with `run`.

}  // namespace cudalabs::matmul
