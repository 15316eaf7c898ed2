// Finds out what hardware there is, and turns CUDA's statuses into exceptions.
#pragma once

#include <cuda_runtime_api.h>

#include <fstream>

#include "common/errors.h"

// Throws SystemError, which names the call, unless it succeeds.
#define CHECK_CUDA(call) ::cudalabs::check_cuda(call, "calling " #call)

namespace cudalabs {

inline void check_cuda(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  throw SystemError("CUDA error while ", action, ": ", cudaGetErrorString(status));
}

inline int gpu_attribute(cudaDeviceAttr attribute) {
  int device = 0, value = 0;
  CHECK_CUDA(cudaGetDevice(&device));
  CHECK_CUDA(cudaDeviceGetAttribute(&value, attribute, device));
  return value;
}
inline int gpu_architecture() {
  return 10 * gpu_attribute(cudaDevAttrComputeCapabilityMajor) +
         gpu_attribute(cudaDevAttrComputeCapabilityMinor);
}

// The reason, if there is no driver or no device. Other trouble, such as an old driver or the
// toolkit's stub in its place, throws: that must never pass for a machine without a GPU.
inline std::optional<std::string> why_no_gpu() {
  if (CUDART_VERSION == 0) return "this program was built without the CUDA Toolkit";
  int devices = 0, driver = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  cudaDriverGetVersion(&driver);
  if (status == cudaErrorInsufficientDriver && driver == 0) return "no NVIDIA driver is installed";
  if (status == cudaErrorNoDevice) return "no CUDA device is visible";
  check_cuda(status, "looking for a GPU");
  if (gpu_architecture() >= 75) return std::nullopt;
  throw SystemError("this GPU is sm_", gpu_architecture(), ", but the labs need sm_75 or later");
}
inline void require_gpu() {
  if (const auto reason = why_no_gpu()) throw NoGpu("no usable GPU: ", *reason);
}

inline std::string gpu_name() {
  cudaDeviceProp gpu{};
  CHECK_CUDA(cudaGetDeviceProperties(&gpu, 0));
  return gpu.name;
}
inline std::string cpu_name() {
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(": ") + 2);
  }
  return "CPU";
}
inline std::optional<std::string> toolkit_version() {
  if (CUDART_VERSION == 0) return std::nullopt;
  return concat(CUDART_VERSION / 1000, ".", CUDART_VERSION % 1000 / 10);
}

}  // namespace cudalabs
