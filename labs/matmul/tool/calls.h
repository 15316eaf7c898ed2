// How a function that multiplies becomes a variant.
#pragma once

#include "common/cli/variant.h"
#include "matmul/opt_matmul.h"

namespace cudalabs::matmul {

template <class P = Product>
P product_of(const Call &call) {
  const auto [m, n, k, lda, ldb, ldc] = call.sizes;
  const auto input = [&](size_t i) { return static_cast<decltype(P::a)>(call.inputs[i]); };
  return {m, n, k, input(0), lda, input(1), ldb, static_cast<decltype(P::c)>(call.output), ldc};
}

template <class P>
Variant on_cpu(const char *name, void (*multiply)(const P &)) {
  const auto run = [=](const Call &call) { return multiply(product_of<P>(call)), cudaSuccess; };
  return {name, Backend::cpu, run};
}

// The lab's entry point, or another like it.
template <class P = Product>
Variant on_gpu(const char *name = "opt",
               cudaError_t (*kernel)(const P &, void *, size_t, cudaStream_t) = opt_matmul,
               size_t (*bytes)(size_t, size_t, size_t) = opt_matmul_workspace_bytes) {
  const auto run = [=](const Call &call) {
    return kernel(product_of<P>(call), call.workspace, call.workspace_bytes, call.stream);
  };
  return {name, Backend::cuda, run, [=](const Sizes &of) { return bytes(of[0], of[1], of[2]); }};
}

}  // namespace cudalabs::matmul
