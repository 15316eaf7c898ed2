// Programmatic dependent launch: from Hopper on, a kernel can start before the previous kernel in
// its stream has ended. That saves about two microseconds between the two.
#pragma once

#include "common/gpu/launch.cuh"

namespace cudalabs {

// The next kernel may start once every block has called this or has ended. That applies only to a
// kernel that was given to launch_early.
__device__ inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Waits for the previous kernel to end. A kernel that is launched early must call this before it
// touches memory that the previous one may still read or write. It must call this even if it has no
// work, or it could end before the previous kernel does.
__device__ inline void wait_for_last_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

inline cudaLaunchAttribute early_start() {
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  return early;
}

// In code that was compiled for an older GPU, wait_for_last_kernel does nothing. Such a kernel
// therefore gets an ordinary launch.
template <class... Parameters>
cudaError_t launch_early(void (*kernel)(Parameters...), dim3 blocks, unsigned threads,
                         size_t shared_bytes, cudaStream_t stream,
                         std::type_identity_t<Parameters>... arguments) {
  cudaFuncAttributes compiled{};
  RETURN_IF_FAILED(cudaFuncGetAttributes(&compiled, kernel));
  cudaLaunchAttribute early = early_start();
  const cudaLaunchConfig_t launch{blocks, dim3(threads), shared_bytes,
                                  stream, &early,        compiled.ptxVersion >= 90 ? 1U : 0U};
  return cudaLaunchKernelEx(&launch, kernel, arguments...);
}

}  // namespace cudalabs
