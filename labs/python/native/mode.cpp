// The bindings of the mode, and of the list of distinct values.
#include "common/include/cudalabs/mode.h"

#include <cmath>

#include "python/native/call.h"

namespace cudalabs::python {
namespace {

void find_modes(nb::handle gpu, const Numbers &values, const Shape &shape, bool omits_nans,
                const Numbers &modes, const Numbers &counts) {
  const ValueCounts out{as<void>(modes), as<uint64_t>(counts)};
  const Nans nans = omits_nans ? Nans::omit : Nans::count;
  if (gpu.is_none())
    return on_cpu([&] { return host_array_mode(values, shape, out, nans, Where::cpu); });
  const GpuCall call(gpu);
  const size_t bytes = gpu_array_mode_workspace_bytes(values, shape);
  void *workspace = call.workspace(bytes)[0];
  call.run([&] {
    check_cuda(gpu_array_mode(values, shape, out, nans, workspace, bytes, call.stream()),
               "finding the mode");
  });
}

bool is_nan(TypedPointer number) {
  return with_numbers(number, [](const auto *at) { return std::isnan(static_cast<double>(*at)); });
}

// Returns whether the last value is NaN.
bool list_distinct(nb::handle gpu, const Numbers &values, const Shape &shape, nb::handle allocate) {
  const void *last = nullptr;
  const MakeRoom make_room = [&](size_t distinct) -> ValueCounts {
    const nb::gil_scoped_acquire acquired;
    try {
      const nb::object both = allocate(distinct);
      const auto listed = nb::cast<Numbers>(both[0]);
      last = TypedPointer(listed).at(static_cast<ptrdiff_t>(distinct) - 1);
      return {as<void>(listed), as<uint64_t>(nb::cast<Numbers>(both[1]))};
    } catch (nb::python_error &error) {
      error.restore();  // It is raised when the library has given up.
      return {};
    }
  };
  if (gpu.is_none()) {
    on_cpu([&] { return host_unique_counts(values, shape, make_room, Where::cpu); });
    return is_nan({values.type, last});
  }
  const GpuCall call(gpu);
  const size_t bytes = gpu_unique_counts_workspace_bytes(values, shape);
  void *workspace = call.workspace(bytes)[0];
  alignas(double) std::byte fetched[sizeof(double)] = {};
  call.run([&] {
    check_cuda(gpu_unique_counts(values, shape, make_room, workspace, bytes, call.stream()),
               "counting the values");
    if (!is_integer(values.type)) call.download(fetched, last, number_bytes(values.type));
  });
  return is_nan({values.type, fetched});
}

}  // namespace

void bind_mode(nb::module_ &module) {
  module.def("find_modes", find_modes, or_none, given, given, given, given, given);
  module.def("list_distinct", list_distinct, or_none, given, given, given);
}

}  // namespace cudalabs::python
