// Every way to multiply. To try a kernel of your own, add a line to the table.
#include "common/harness/variant_table.h"
#include "matmul/harness/array_cases.h"
#include "matmul/harness/extra_cases.h"
#include "matmul/harness/lab.h"
#include "matmul/harness/opt_variants.h"
#include "matmul/library/cpu/cpu_matmul.h"
#include "matmul/ref_matmul.h"
#include "matmul/tool/run.h"

DECLARE_RUNG(opt_matmul, matmul_1_naive);
DECLARE_RUNG(opt_matmul, matmul_2_tiled);
DECLARE_RUNG(opt_matmul, matmul_3_register_tiles);
DECLARE_RUNG(opt_matmul, matmul_4_mma);
DECLARE_RUNG(opt_matmul, matmul_5_wgmma);

namespace cudalabs::matmul {
namespace {

// Rung 5 needs Hopper. On any other GPU, its variant runs rung 4, whose workspace is no larger.
cudaError_t wgmma_or_mma(const Product &product, void *workspace, size_t bytes,
                         cudaStream_t stream) {
  const cudaError_t status = CUDA_ONLY(matmul_5_wgmma)(product, workspace, bytes, stream);
  if (status != cudaErrorNotSupported) return status;
  return CUDA_ONLY(matmul_4_mma)(product, workspace, bytes, stream);
}

}  // namespace

Lab lab() {
  Lab whole = handout_lab();
  const Variant cublas = whole.variants.back();
  whole.variants = {
      on_cpu("ref", ref_matmul),
      on_cpu("cpu", cpu_matmul<Product>),
      on_gpu("naive", RUNG(matmul_1_naive)),
      on_gpu("tiled", RUNG(matmul_2_tiled)),
      on_gpu("register-tiles", RUNG(matmul_3_register_tiles)),
      on_gpu("mma", RUNG(matmul_4_mma)),
      with_wgmma(on_gpu("wgmma", wgmma_or_mma, CUDA_ONLY(matmul_5_wgmma_workspace_bytes))),
      on_gpu(),
  };
  std::ranges::move(opt_methods<Product>(), std::back_inserter(whole.variants));
  const Variant as_bytes = with_wgmma(
      on_gpu("opt-bytes", CUDA_ONLY(always_speculate), CUDA_ONLY(most_digit_bytes<Product>)));
  whole.variants.insert(whole.variants.end(), {as_bytes, move_floor<Product>(), cublas});
  add_to_bench(whole, {"512-small", "512-full", "1024-full"}, {"ref", "cpu", "naive"});
  add_to_bench(whole,
               {"512-small", "512-full", "1024-full", "4096-small", "4096-full", "4097-full"},
               {"tiled", "register-tiles", "mma", "wgmma", "opt", "cublas-int8"});
  std::ranges::move(thin_cases(), std::back_inserter(whole.cases));
  std::ranges::move(int64_cases(), std::back_inserter(whole.cases));
  std::ranges::move(array_cases(), std::back_inserter(whole.cases));
  whole.tool = tool();
  return whole;
}

}  // namespace cudalabs::matmul
