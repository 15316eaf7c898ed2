// opt_matmul uses the tensor cores only on large products. These variants use its tensor-core
// kernels on every product, so that `check` and the sanitizers reach them with small and awkward
// shapes too.
#pragma once

#include "common/gpu/cuda_only.h"
#include "matmul/library/methods.h"
#include "matmul/tool/calls.h"

namespace cudalabs::matmul {

template <class P>
cudaError_t always_in_registers(const P &product, void * /*workspace*/, size_t /*workspace_bytes*/,
                                cudaStream_t stream) {
  return product.m == 0 || product.n == 0 ? cudaSuccess
                                          : multiply_in_registers<WordOf<P>>({product}, stream);
}

template <class P>
cudaError_t always_mma(const P &product, void *workspace, size_t /*workspace_bytes*/,
                       cudaStream_t stream) {
  return multiply_with_mma<WordOf<P>>(product, workspace, stream);
}

// Without Hopper, this runs mma.
template <class P>
cudaError_t always_wgmma(const P &product, void *workspace, size_t /*workspace_bytes*/,
                         cudaStream_t stream) {
  return has_wgmma() ? multiply_with_wgmma<WordOf<P>>(product, workspace, stream)
                     : multiply_with_mma<WordOf<P>>(product, workspace, stream);
}

// If the speculation fails, an even K falls back on digits and an odd K on registers, so that both
// are checked. Where there can be no speculation, this runs mma.
inline cudaError_t always_speculate(const Product &product, void *workspace,
                                    size_t /*workspace_bytes*/, cudaStream_t stream) {
  if (!can_speculate(product.m, product.n, product.k) || !has_wgmma())
    return multiply_with_mma<uint32_t>(product, workspace, stream);
  return multiply_speculatively(product, /*with_digits=*/product.k % 2 == 0, workspace, stream);
}

// Speculates on few digits, or on Hopper multiplies residues, as K is even or odd.
inline cudaError_t always_speculate_i64(const ProductI64 &product, void *workspace,
                                        size_t /*workspace_bytes*/, cudaStream_t stream) {
  if (product.m == 0 || product.n == 0) return cudaSuccess;
  return product.k % 2 == 1 && has_wgmma() ? multiply_by_residues(product, workspace, stream)
                                           : multiply_if_few_digits(product, workspace, stream);
}

// Enough for either tile, and for a speculation.
template <class P>
size_t most_digit_bytes(size_t m, size_t n, size_t k) {
  return speculation_bytes + digit_bytes(P{m, n, k}, wgmma_tile);
}

inline size_t most_residue_bytes(size_t m, size_t n, size_t k) {
  return speculation_bytes + digit_bytes(ProductI64{m, n, k}, wgmma_tile, most_moduli);
}

inline Variant with_wgmma(Variant variant) {
  variant.beyond_simulator = "wgmma";
  return variant;
}

template <class P>
Variants opt_methods() {
  const auto bytes = CUDA_ONLY(most_digit_bytes<P>);
  return {on_gpu("opt-registers", CUDA_ONLY(always_in_registers<P>)),
          on_gpu("opt-mma", CUDA_ONLY(always_mma<P>), bytes),
          with_wgmma(on_gpu("opt-wgmma", CUDA_ONLY(always_wgmma<P>), bytes))};
}

}  // namespace cudalabs::matmul
