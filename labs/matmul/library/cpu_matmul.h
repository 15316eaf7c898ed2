// Exact matrix products on the CPU's cores and vector units.
#pragma once

#include "common/include/cudalabs/product.h"
#include "common/include/cudalabs/product_i64.h"

// As opt_matmul, on host memory. P is Product or ProductI64.
template <class P>
void cpu_matmul(const P &product);
