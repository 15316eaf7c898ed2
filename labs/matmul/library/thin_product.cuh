// Products that are tiny, or have a short side. Their arithmetic is the least of their time, so
// each of these is one kernel that reads the values where they lie, and needs no workspace.
#pragma once

#include <cuda_runtime_api.h>

#include "common/include/cudalabs/product.h"
#include "common/include/cudalabs/product_i64.h"
#include "matmul/library/any_product.h"
#include "matmul/library/byte_trial.cuh"

namespace cudalabs::matmul {

// For a narrow C, and a very short K.
constexpr unsigned most_columns = 128, most_terms = 4;
template <class P>
cudaError_t multiply_by_columns(const P &product, cudaStream_t stream);

// For one column, or only a few elements of C.
template <class P>
cudaError_t multiply_by_dots(const P &product, cudaStream_t stream);

// For a few rows, or a very short K.
template <class P>
cudaError_t multiply_by_rows(const P &product, cudaStream_t stream);

// For a tiny product, whose time is that of its longest chain of loads.
template <class P>
cudaError_t multiply_by_tiles(const P &product, cudaStream_t stream);

// For the rest, on the tensor cores. After a trial that has failed, C must be zero.
template <class P>
cudaError_t multiply_in_registers(const P &product, cudaStream_t stream,
                                  const ByteTrial *trial = nullptr);

}  // namespace cudalabs::matmul
