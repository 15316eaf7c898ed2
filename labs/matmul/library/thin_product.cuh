// Products that are too small or too thin for the tensor cores.
#pragma once

#include <cuda_runtime_api.h>

#include "common/include/cudalabs/product.h"

namespace cudalabs::matmul {

cudaError_t multiply_thin(const Product &product, cudaStream_t stream);

}  // namespace cudalabs::matmul
