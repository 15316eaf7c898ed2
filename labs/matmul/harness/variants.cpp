// Every way to multiply. To try a kernel of your own, add a line to the table.
#include "common/harness/variant_table.h"
#include "matmul/harness/lab.h"
#include "matmul/harness/opt_methods.h"
#include "matmul/harness/thin_cases.h"
#include "matmul/library/cpu_matmul.h"
#include "matmul/ref_matmul.h"
#include "matmul/tool/run.h"

DECLARE_RUNG(opt_matmul, matmul_1_naive);
DECLARE_RUNG(opt_matmul, matmul_2_tiled);
DECLARE_RUNG(opt_matmul, matmul_3_register_tiles);
DECLARE_RUNG(opt_matmul, matmul_4_mma);
DECLARE_RUNG(opt_matmul, matmul_5_wgmma);

namespace cudalabs::matmul {
namespace {

Variant on_cpu(const char *name, decltype(ref_matmul) *multiply) {
  const auto run = [multiply](const Call &call) {
    multiply(product_of(call));
    return cudaSuccess;
  };
  return {name, Backend::cpu, run};
}

// Rung 5 needs Hopper. On any other GPU, its variant runs rung 4, whose workspace is no larger.
cudaError_t wgmma_or_mma(const Product &product, void *workspace, size_t bytes,
                         cudaStream_t stream) {
  const cudaError_t status = CUDA_ONLY(matmul_5_wgmma)(product, workspace, bytes, stream);
  if (status != cudaErrorNotSupported) return status;
  return CUDA_ONLY(matmul_4_mma)(product, workspace, bytes, stream);
}

Variant with_wgmma(Variant variant) {
  variant.beyond_simulator = "wgmma";
  return variant;
}

}  // namespace

Lab lab() {
  Lab whole = exercise();
  whole.variants = {
      on_cpu("ref", ref_matmul),
      on_cpu("cpu", cpu_matmul),
      on_gpu("naive", RUNG(matmul_1_naive)),
      on_gpu("tiled", RUNG(matmul_2_tiled)),
      on_gpu("register-tiles", RUNG(matmul_3_register_tiles)),
      on_gpu("mma", RUNG(matmul_4_mma)),
      with_wgmma(on_gpu("wgmma", wgmma_or_mma, CUDA_ONLY(matmul_5_wgmma_workspace_bytes))),
      on_gpu(),
      on_gpu("opt-registers", CUDA_ONLY(always_in_registers)),
      on_gpu("opt-mma", CUDA_ONLY(always_mma), CUDA_ONLY(digit_workspace_bytes)),
      with_wgmma(on_gpu("opt-wgmma", CUDA_ONLY(always_wgmma), CUDA_ONLY(digit_workspace_bytes))),
      move_floor(),
      whole.variants.back(),
  };
  add_to_bench(whole, {"512-small", "512-full", "1024-full"}, {"ref", "cpu", "naive"});
  add_to_bench(whole,
               {"512-small", "512-full", "1024-full", "4096-small", "4096-full", "4097-full"},
               {"tiled", "register-tiles", "mma", "wgmma", "opt", "cublas-int8"});
  std::ranges::move(thin_cases(), std::back_inserter(whole.cases));
  whole.tool = tool();
  return whole;
}

}  // namespace cudalabs::matmul
