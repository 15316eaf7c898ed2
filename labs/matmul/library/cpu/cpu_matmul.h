// Exact matrix products on the CPU, for matrices in host memory.
#pragma once

#include "matmul/library/arguments.h"

namespace cudalabs::matmul {

// With all cores and their vector units.
void cpu_multiply(const StackedProduct &product);

}  // namespace cudalabs::matmul

// Gives the same result as opt_matmul. P is Product or ProductI64.
template <class P>
void cpu_matmul(const P &product) {
  cudalabs::matmul::cpu_multiply({product});
}

// The scalar references for int64, and for stacks of any integers.
void ref_matmul_i64(const cudalabs::ProductI64 &product);
void ref_array_matmul(const cudalabs::ArrayProduct &product);
