// From Hopper on, a kernel can start before the last one in its stream has ended. That saves about
// two microseconds between them. CUDA calls it programmatic dependent launch.
#pragma once

#include "common/gpu/launch.cuh"

namespace cudalabs {

// Once every block has called this or ended, a kernel that is launched early may start.
__device__ inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// A kernel that is launched early calls this before it touches anything that the last one may write
// or still read. It must do so even if it has no work, or it might end first.
__device__ inline void wait_for_last_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Code that was compiled for an older GPU does not wait, and so gets an ordinary launch.
template <class... Parameters>
cudaError_t launch_early(void (*kernel)(Parameters...), unsigned blocks, unsigned threads,
                         size_t shared_bytes, cudaStream_t stream,
                         std::type_identity_t<Parameters>... arguments) {
  cudaFuncAttributes compiled{};
  RETURN_IF_FAILED(cudaFuncGetAttributes(&compiled, kernel));
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = compiled.ptxVersion >= 90 ? 1 : 0;
  const cudaLaunchConfig_t launch{dim3(blocks), dim3(threads), shared_bytes, stream, &early, 1};
  return cudaLaunchKernelEx(&launch, kernel, arguments...);
}

}  // namespace cudalabs
