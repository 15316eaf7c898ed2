// What the unit tests share.
#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "common/gpu/device.h"
#include "common/gpu/resources.h"
#include "simulator/simulator.h"

namespace cudalabs {

struct DeviceArray {
  size_t bytes;
  Memory memory = device_memory(bytes);

  template <class T = std::byte>
  T *data() const {
    return reinterpret_cast<T *>(memory.get());
  }
  size_t size() const { return bytes; }
};

class GpuTest : public testing::Test {
 protected:
  void SetUp() override {
    if (const auto reason = why_no_gpu()) GTEST_SKIP() << *reason;
  }

  static void fill(const DeviceArray &memory, int byte) {
    check_cuda(cudaMemset(memory.data(), byte, memory.size()), "filling");
  }

  template <class T>
  static void upload(const DeviceArray &memory, size_t index, const std::vector<T> &values) {
    check_cuda(cudaMemcpy(memory.data<T>() + index, values.data(), values.size() * sizeof(T),
                          cudaMemcpyDefault),
               "copying");
  }

  template <class T>
  static std::vector<T> download(const DeviceArray &memory) {
    std::vector<T> values(memory.size() / sizeof(T));
    check_cuda(cudaMemcpy(values.data(), memory.data(), memory.size(), cudaMemcpyDefault),
               "copying");
    return values;
  }
};

}  // namespace cudalabs

// Declares `name`, or skips the test on a GPU that is too small.
#define ALLOCATE_OR_SKIP(name, bytes)       \
  std::optional<DeviceArray> name##_if_any; \
  try {                                     \
    name##_if_any = DeviceArray{bytes};     \
  } catch (const SystemError &error) {      \
    GTEST_SKIP() << error.what();           \
  }                                         \
  const DeviceArray &name = *name##_if_any
