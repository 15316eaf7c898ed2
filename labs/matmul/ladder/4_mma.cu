// Rung 4: split the values into bytes, and multiply those on the tensor cores.
//
// Ten products of bytes give the exact 32 bits, and small values need fewer. Read tensor/digits.cuh
// for the idea, tensor/schedule.cuh for the order of the products, and tensor/mma.cu for the
// kernel.
//
// Bottleneck: every operand passes through registers, and small tiles fetch each byte many times.
#include "matmul/ladder/rungs.h"
#include "matmul/tensor/multiply.cuh"

namespace cudalabs::matmul {

size_t digit_workspace_bytes(size_t m, size_t n, size_t k) {
  return Digits::bytes(m, n, k, wgmma_tile);
}

cudaError_t digits_mma(const Product &product, void *workspace, size_t /*workspace_bytes*/,
                       cudaStream_t stream) {
  return multiply_with_mma(product, workspace, stream);
}

}  // namespace cudalabs::matmul
