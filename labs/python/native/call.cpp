#include "python/native/call.h"

#include <unistd.h>

#include "common/cpu/interrupts.h"

namespace cudalabs::python {
namespace {

// Python handles signals only on its main thread. A handler's exception stays set.
bool has_signal_raised() {
  if (gettid() != getpid()) return false;
  const nb::gil_scoped_acquire acquired;
  return PyErr_CheckSignals() != 0;
}

// If `work` fails because of an exception in Python, that is what is raised.
void without_gil(const std::function<void()> &work) {
  try {
    const nb::gil_scoped_release released;
    work();
  } catch (...) {
    if (PyErr_Occurred() == nullptr) throw;
  }
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
}

}  // namespace

void *as_pointer(nb::handle address) {
  void *pointer = PyLong_AsVoidPtr(address.ptr());
  if (pointer == nullptr && PyErr_Occurred() != nullptr) throw nb::python_error();
  return pointer;
}

void on_cpu(const std::function<Status()> &work) {
  Status status;
  without_gil([&] {
    const Interrupts interrupts(has_signal_raised);
    status = work();
  });
  if (status.code == Status::bad_argument) throw std::invalid_argument(status.message);
  if (status.code == Status::out_of_memory) throw std::bad_alloc();
  if (!status.ok()) throw std::runtime_error(status.message);
}

GpuCall::OnDevice::OnDevice(int device) : device_(device) {
  CHECK_CUDA(cudaGetDevice(&previous_));
  if (previous_ != device_) CHECK_CUDA(cudaSetDevice(device_));
}

GpuCall::OnDevice::~OnDevice() {
  if (previous_ != device_) cudaSetDevice(previous_);
}

GpuCall::GpuCall(nb::handle gpu)
    : gpu_(gpu),
      stream_(static_cast<cudaStream_t>(as_pointer(gpu.attr("stream")))),
      on_device_(nb::cast<int>(gpu.attr("ordinal"))) {}

void GpuCall::run(const std::function<void()> &work) const {
  cudaGetLastError();  // That of an earlier call has been raised already.
  without_gil(work);
}

void GpuCall::upload(void *device, const void *host, size_t bytes) const {
  CHECK_CUDA(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream_));
}

void GpuCall::download(void *host, const void *device, size_t bytes) const {
  CHECK_CUDA(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream_));
  CHECK_CUDA(cudaStreamSynchronize(stream_));
}

}  // namespace cudalabs::python
