// The module cudalabs._native. _native.pyi describes it.
#include <omp.h>
#include <pthread.h>

#include "python/native/call.h"

namespace cudalabs::python {
namespace {

// An address, or what has one by the buffer protocol.
const void *address_of(nb::handle array) {
  if (nb::isinstance<nb::int_>(array)) return as_pointer(array);
  Py_buffer view;
  if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_STRIDES) != 0) throw nb::python_error();
  const void *address = view.buf;
  PyBuffer_Release(&view);
  return address;
}

template <class Int>
std::array<Int, max_axes> for_each_axis(nb::handle sequence) {
  std::array<Int, max_axes> values = {};
  for (size_t axis = 0, axes = nb::len(sequence); axis < axes; ++axis)
    values.at(axis) = nb::cast<Int>(sequence[axis]);
  return values;
}

void bind_arrays(nb::module_ &module) {
  module.attr("max_axes") = max_axes;
  nb::class_<Numbers>(module, "Numbers")
      .def(
          "__init__",
          [](Numbers *self, int type, nb::handle at, nb::handle strides) {
            new (self) Numbers{NumberType{type}, address_of(at)};
            if (!strides.is_none()) self->strides = for_each_axis<ptrdiff_t>(strides);
          },
          given, given, or_none);
  nb::class_<Shape>(module, "Shape")
      .def("__init__", [](Shape *self, nb::handle lengths, size_t batch_axes) {
        new (self) Shape{nb::len(lengths), for_each_axis<size_t>(lengths), batch_axes};
      });
  module.def("upload", [](nb::handle gpu, Numbers device, Numbers host, size_t bytes) {
    const GpuCall call(gpu);
    call.run([&] { call.upload(as<void>(device), host.data, bytes); });
  });
  module.def("wait", [](nb::handle gpu) {
    const GpuCall call(gpu);
    call.run([&] { CHECK_CUDA(cudaStreamSynchronize(call.stream())); });
  });
  module.def("download", [](nb::handle gpu, Numbers host, Numbers device, size_t bytes) {
    const GpuCall call(gpu);
    call.run([&] { call.download(as<void>(host), device.data, bytes); });
  });
}

}  // namespace
}  // namespace cudalabs::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace cudalabs::python;
  // A child of multiprocessing would wait for ever for OpenMP's threads, which a fork leaves
  // behind.
  pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
  module.attr("__version__") = CUDALABS_VERSION;
  module.attr("has_cuda") = CUDART_VERSION != 0;
  bind_arrays(module);
  bind_histogram(module);
  bind_text(module);
  bind_matmul(module);
  bind_mode(module);
}
