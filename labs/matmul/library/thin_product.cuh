// Products that are tiny, or have a short side. Their arithmetic is the least of their time, so
// each of these is one kernel that reads the values where they lie, and needs no workspace.
#pragma once

#include <cuda_runtime_api.h>

#include "common/include/cudalabs/product.h"

namespace cudalabs::matmul {

// For one column, or only a few elements of C.
cudaError_t multiply_by_dots(const Product &product, cudaStream_t stream);

// For a few rows, or a very short K.
cudaError_t multiply_by_rows(const Product &product, cudaStream_t stream);

// For a tiny product, whose time is that of its longest chain of loads.
cudaError_t multiply_by_tiles(const Product &product, cudaStream_t stream);

// For the rest, on the tensor cores.
cudaError_t multiply_in_registers(const Product &product, cudaStream_t stream);

}  // namespace cudalabs::matmul
