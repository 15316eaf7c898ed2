// Small CUDA programs, right and wrong. main.cpp runs one, on the simulator or on a GPU.
#pragma once

#include <cuda_runtime.h>

#include <map>
#include <vector>

#include "common/gpu/resources.h"

std::map<std::string, void (*)()> &programs();

#define PROGRAM(name)                                                   \
  static void name();                                                   \
  static const bool name##_is_known = (programs()[#name] = name, true); \
  static void name()

#define EXPECT(condition) expect(condition, __LINE__, #condition)
inline void expect(bool holds, int line, const char *condition) {
  if (!holds) throw cudalabs::WrongResult("line ", line, ": not ", condition);
}

// Numbers on the device, which start as `value`, or else uninitialized.
template <class T = int>
class Array {
 public:
  explicit Array(size_t size) : size_(size), memory_(cudalabs::device_memory(size * sizeof(T))) {}
  Array(size_t size, T value) : Array(size) {
    const std::vector<T> values(size, value);
    CHECK_CUDA(cudaMemcpy(*this, values.data(), size * sizeof(T), cudaMemcpyHostToDevice));
  }

  operator T *() const { return reinterpret_cast<T *>(memory_.get()); }
  T at(size_t index) const {
    std::vector<T> values(size_);
    CHECK_CUDA(cudaGetLastError());
    CHECK_CUDA(cudaMemcpy(values.data(), *this, size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values.at(index);
  }

 private:
  size_t size_;
  cudalabs::Memory memory_;
};
