// Exact int32 matrix products on the CPU's cores and vector units.
#pragma once

#include "common/include/cudalabs/product.h"

// As opt_matmul, on host memory.
void cpu_matmul(const Product &product);
