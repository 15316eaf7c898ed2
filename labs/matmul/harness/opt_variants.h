// The variants that reach each of opt's tensor-core kernels, whatever the shape.
#pragma once

#include "common/gpu/cuda_only.h"
#include "matmul/harness/opt_methods.h"
#include "matmul/tool/calls.h"

namespace cudalabs::matmul {

inline Variant with_wgmma(Variant variant) {
  variant.beyond_simulator = "wgmma";
  return variant;
}

template <class P>
Variants opt_methods() {
  const auto digit_bytes = CUDA_ONLY(Always<P>::digit_bytes);
  return {on_gpu("opt-registers", CUDA_ONLY(Always<P>::in_registers)),
          on_gpu("opt-mma", CUDA_ONLY(Always<P>::mma), digit_bytes),
          with_wgmma(on_gpu("opt-wgmma", CUDA_ONLY(Always<P>::wgmma), digit_bytes))};
}

}  // namespace cudalabs::matmul
