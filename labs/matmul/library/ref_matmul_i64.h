// The scalar reference for int64.
#pragma once

#include "common/include/cudalabs/product_i64.h"

void ref_matmul_i64(const cudalabs::ProductI64 &product);
