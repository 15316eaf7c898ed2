// Products that are too small or too thin for the tensor cores.
#pragma once

#include <cuda_runtime_api.h>

#include "matmul/product.h"

namespace cudalabs::matmul {

cudaError_t multiply_thin(const Product &product, cudaStream_t stream);

}  // namespace cudalabs::matmul
