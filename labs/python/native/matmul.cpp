// The binding of the product.
#include "common/include/cudalabs/matmul.h"

#include "python/native/call.h"

namespace cudalabs::python {
namespace {

void multiply(nb::handle gpu, const Shape &stack, size_t m, size_t n, size_t k, const Numbers &a,
              const Numbers &b, const Numbers &c) {
  const ArrayProduct product{m, n, k, a, b, c.type, as<void>(c), stack};
  if (gpu.is_none()) return on_cpu([&] { return host_array_matmul(product, Where::cpu); });
  const GpuCall call(gpu);
  const size_t bytes = gpu_array_matmul_workspace_bytes(product);
  void *workspace = call.workspace(bytes)[0];
  call.run([&] {
    check_cuda(gpu_array_matmul(product, workspace, bytes, call.stream()), "multiplying");
  });
}

}  // namespace

void bind_matmul(nb::module_ &module) {
  module.def("multiply", multiply, or_none, given, given, given, given, given, given, given);
}

}  // namespace cudalabs::python
