// Rung 5: tiles of 256 by 256, fed by the copy engine and multiplied straight from shared memory.
//
// The kernel is tensor/wgmma.cu. It needs Hopper; on any other GPU this rung is rung 4 again.
//
// Bottleneck: a small product has too few such tiles to fill the GPU. opt_matmul.cu chooses.
#include "matmul/ladder/rungs.h"
#include "matmul/tensor/multiply.cuh"

namespace cudalabs::matmul {

cudaError_t digits_wgmma(const Product &product, void *workspace, size_t /*workspace_bytes*/,
                         cudaStream_t stream) {
  return has_wgmma() ? multiply_with_wgmma(product, workspace, stream)
                     : multiply_with_mma(product, workspace, stream);
}

}  // namespace cudalabs::matmul
