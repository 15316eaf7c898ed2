// The bindings of the product and the mode. The arrays are all int32 or all int64.
#include "common/include/cudalabs/matmul.h"
#include "common/include/cudalabs/mode.h"
#include "python/native/call.h"

namespace cudalabs::python {
namespace {

template <class P, class T, auto OnHost, auto OnGpu, auto WorkspaceBytes>
void multiply(nb::handle gpu, size_t m, size_t n, size_t k, Numbers a, Numbers b, Numbers c) {
  const P product{m, n, k, as<T>(a), k, as<T>(b), n, as<T>(c), n};
  if (gpu.is_none()) return on_cpu([&] { return OnHost(product, Where::cpu); });
  const GpuCall call(gpu);
  const size_t bytes = WorkspaceBytes(m, n, k);
  void *workspace = bytes > 0 ? call.workspace(bytes)[0] : nullptr;
  call.run([&] { check_cuda(OnGpu(product, workspace, bytes, call.stream()), "multiplying"); });
}

template <class M, class T, auto OnHost, auto OnGpu, auto WorkspaceBytes>
void find_mode(nb::handle gpu, Numbers values, size_t size, Numbers mode) {
  if (gpu.is_none())
    return on_cpu([&] { return OnHost(as<T>(values), size, as<M>(mode), Where::cpu); });
  const GpuCall call(gpu);
  const size_t bytes = WorkspaceBytes(size);
  void *workspace = call.workspace(bytes)[0];
  call.run([&] {
    check_cuda(OnGpu(as<T>(values), size, as<M>(mode), workspace, bytes, call.stream()),
               "finding the mode");
  });
}

}  // namespace

void bind_integers(nb::module_ &module) {
  const auto given = nb::arg();
  const auto or_none = nb::arg().none();
  module.def("multiply_i32",
             multiply<Product, int32_t, host_matmul, opt_matmul, opt_matmul_workspace_bytes>,
             or_none, given, given, given, given, given, given);
  module.def("multiply_i64",
             multiply<ProductI64, int64_t, host_matmul_i64, opt_matmul_i64,
                      opt_matmul_i64_workspace_bytes>,
             or_none, given, given, given, given, given, given);
  module.def("mode_i32", find_mode<Mode, int32_t, host_mode, opt_mode, opt_mode_workspace_bytes>,
             or_none, given, given, given);
  module.def("mode_i64",
             find_mode<ModeI64, int64_t, host_mode_i64, opt_mode_i64, opt_mode_i64_workspace_bytes>,
             or_none, given, given, given);
}

}  // namespace cudalabs::python
