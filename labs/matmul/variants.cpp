// Every way to multiply. To try a kernel of your own, add a line to the table.
#include "common/gpu/cuda_only.h"
#include "matmul/cpu_matmul.h"
#include "matmul/cublas_floor.h"
#include "matmul/lab.h"
#include "matmul/ladder/rungs.h"
#include "matmul/ref_matmul.h"

namespace cudalabs::matmul {
namespace {

Product product_of(const Call &call) {
  return call.problem_as<MatmulProblem>().product(call.input<int32_t>(0), call.input<int32_t>(1),
                                                  call.output_as<int32_t>());
}

Variant on_cpu(const char *name, decltype(ref_matmul) *multiply) {
  const auto run = [multiply](const Call &call) {
    multiply(product_of(call));
    return cudaSuccess;
  };
  return {name, Backend::cpu, run};
}

Variant on_gpu(const char *name, Kernel *kernel,
               size_t (*workspace_bytes)(size_t, size_t, size_t) = nullptr) {
  const auto run = [kernel](const Call &call) {
    return kernel(product_of(call), call.workspace, call.workspace_bytes, call.stream);
  };
  const auto bytes = [workspace_bytes](const Problem &problem) {
    const Product shape = static_cast<const MatmulProblem &>(problem).product_on_host(nullptr);
    return workspace_bytes ? workspace_bytes(shape.m, shape.n, shape.k) : 0;
  };
  return {name, Backend::cuda, run, bytes};
}

cudaError_t run_floor(const Call &call) {
  const Product product = product_of(call);
  const auto side = MatmulProblem::floor_side;
  return CUDA_ONLY(cublas_int8)(call.input<int8_t>(2), call.input<int8_t>(3), product.c,
                                side(product.m), side(product.n), side(product.k), call.stream);
}

}  // namespace

std::vector<Variant> variants() {
  return {
      on_cpu("ref", ref_matmul),
      on_cpu("cpu", cpu_matmul),
      on_gpu("naive", CUDA_ONLY(naive)),
      on_gpu("tiled", CUDA_ONLY(tiled)),
      on_gpu("register-tiles", CUDA_ONLY(register_tiles)),
      on_gpu("mma", CUDA_ONLY(digits_mma), CUDA_ONLY(digit_workspace_bytes)),
      on_gpu("wgmma", CUDA_ONLY(digits_wgmma), CUDA_ONLY(digit_workspace_bytes)),
      on_gpu("opt", CUDA_ONLY(opt_matmul), CUDA_ONLY(opt_matmul_workspace_bytes)),
      {.name = "cublas-int8", .backend = Backend::cuda, .run = run_floor, .is_floor = true},
  };
}

}  // namespace cudalabs::matmul
