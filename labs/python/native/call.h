// What the bindings share: arrays as bare addresses, and a call on the CPU or on the caller's GPU.
#pragma once

#include <nanobind/nanobind.h>

#include <array>
#include <optional>

#include "common/arithmetic.h"
#include "common/gpu/host_call.h"
#include "common/numbers/view.h"

namespace cudalabs::python {

namespace nb = nanobind;

// nanobind takes None only for an argument that is marked so.
constexpr auto given = nb::arg();
constexpr auto or_none = nb::arg().none();

// Python has checked the type, and keeps the array alive.
template <class T>
T *as(const Numbers &numbers) {
  return static_cast<T *>(const_cast<void *>(numbers.data));
}

// Of an address that Python holds as an integer.
void *as_pointer(nb::handle address);

// Runs without the GIL, and throws what the Status reports. Ctrl-C ends it.
void on_cpu(const std::function<Status()> &work);

// Wraps a `Gpu` of _devices.py, which gives the device and the stream, and allocates memory.
class GpuCall {
 public:
  explicit GpuCall(nb::handle gpu);

  // The parts lie in one allocation, each aligned to 256 bytes. It lasts as long as the `Gpu`.
  template <class... Sizes>
  auto workspace(Sizes... bytes) const {
    const size_t total = (round_up(size_t{bytes}, size_t{256}) + ...);
    auto *next = static_cast<uint8_t *>(as_pointer(gpu_.attr("workspace")(total)));
    return std::array{std::exchange(next, next + round_up(size_t{bytes}, size_t{256}))...};
  }

  // On the device, and without the GIL.
  void run(const std::function<void()> &work) const;

  // Inside `run`. The source may be freed at once.
  void upload(void *device, const void *host, size_t bytes) const;
  // Inside `run`. This waits for the stream.
  void download(void *host, const void *device, size_t bytes) const;

  cudaStream_t stream() const { return stream_; }

 private:
  // Makes a device the current one for a while.
  class OnDevice {
   public:
    explicit OnDevice(int device);
    OnDevice(const OnDevice &) = delete;
    ~OnDevice();

   private:
    int previous_ = 0, device_;
  };

  nb::handle gpu_;
  cudaStream_t stream_;
  OnDevice on_device_;
};

void bind_histogram(nb::module_ &module);
void bind_text(nb::module_ &module);
void bind_matmul(nb::module_ &module);
void bind_mode(nb::module_ &module);

}  // namespace cudalabs::python
