// Whole products on the tensor cores, from int32 to int32. The workspace holds
// Digits::bytes() for the method's tile.
#pragma once

#include "matmul/library/digits.cuh"

namespace cudalabs::matmul {

constexpr unsigned mma_tile = 64;
constexpr unsigned wgmma_tile = 256;

// For any GPU from sm_75 on.
cudaError_t multiply_with_mma(const Product &product, void *workspace, cudaStream_t stream);

// For Hopper, in a program that was built for it.
bool has_wgmma();
cudaError_t multiply_with_wgmma(const Product &product, void *workspace, cudaStream_t stream);

}  // namespace cudalabs::matmul
