// Whole products on the tensor cores. The workspace holds Digits::bytes() for the method's tile.
#pragma once

#include "matmul/library/digits.cuh"

namespace cudalabs::matmul {

constexpr unsigned mma_tile = 64;
constexpr unsigned wgmma_tile = 256;

// For any GPU from sm_75 on.
template <class P>
cudaError_t multiply_with_mma(const P &product, void *workspace, cudaStream_t stream);

// For Hopper, in a program that was built for it.
bool has_wgmma();
template <class P>
cudaError_t multiply_with_wgmma(const P &product, void *workspace, cudaStream_t stream,
                                const ByteTrial *trial = nullptr);

}  // namespace cudalabs::matmul
