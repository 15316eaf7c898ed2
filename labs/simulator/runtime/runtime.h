// All that the simulated runtime knows.
#pragma once

#include <exception>
#include <mutex>

#include "simulator/machine/launch.h"
#include "simulator/runtime/card.h"
#include "simulator/runtime/streams.h"

namespace cudalabs::sim {

// A call that NVIDIA's runtime would refuse too. The message says why, which that one would not.
struct Refusal : std::runtime_error {
  Refusal(cudaError_t its_status, const std::string &why)
      : std::runtime_error(why), status(its_status) {}
  cudaError_t status;
};

class Runtime {
 public:
  // Makes one of CUDA's calls, `call(arguments)`, and keeps its error for cudaGetLastError.
  cudaError_t serve(const char *name, cudaError_t (*call)(const void *), const void *arguments);

  // Does the work, unless all is stopped. If it throws, all is.
  void attempt(const std::function<void()> &work);
  cudaError_t status() const { return stop_status_; }
  Fault take_fault();

  // The allocation that has all of these bytes. Null for ordinary host memory.
  Region *region_of(const void *start, size_t bytes);

  Card card;
  Gpu gpu;
  Streams streams;
  std::recursive_mutex mutex;
  static thread_local cudaError_t last_error;

 private:
  void stop(const std::exception_ptr &cause, cudaError_t status);

  std::exception_ptr stop_;
  cudaError_t stop_status_ = cudaSuccess;
};

Runtime &runtime();

}  // namespace cudalabs::sim
