#include "common/include/cudalabs/matmul.h"

#include "common/arguments.h"
#include "common/gpu/host_call.h"
#include "matmul/library/arguments.h"
#include "matmul/library/cpu_matmul.h"

namespace cudalabs {

Status host_matmul(const Product &product, Where where) {
  if (const char *flaw = matmul::find_flaw(product)) return {Status::bad_argument, flaw};
  const size_t m = product.m, n = product.n, k = product.k;
  const auto on_gpu = [&] {
    constexpr size_t word = sizeof(int32_t);
    const size_t bytes = opt_matmul_workspace_bytes(m, n, k);
    const Staging gpu({m * k * word, k * n * word, m * n * word, bytes});
    gpu.upload(gpu.part(0), product.a, k * word, m, product.lda * word);
    gpu.upload(gpu.part(1), product.b, n * word, k, product.ldb * word);
    const Product packed{
        m, n, k, gpu.part<int32_t>(0), k, gpu.part<int32_t>(1), n, gpu.part<int32_t>(2), n};
    check_cuda(opt_matmul(packed, gpu.part(3), bytes, gpu.stream()), "multiplying");
    gpu.download(product.c, gpu.part(2), n * word, m, product.ldc * word);
  };
  return run_on(
      where, [&] { cpu_matmul(product); }, on_gpu, matmul::is_worth_starting_cuda(m, n, k));
}

}  // namespace cudalabs
