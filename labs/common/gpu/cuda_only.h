// CUDA_ONLY(function) names a function from a .cu file. A build without nvcc has no such files, and
// gets a stand-in of the same type, which throws.
#pragma once

#include <cuda_runtime_api.h>

#include "common/errors.h"

#ifdef CUDA_IS_ABSENT
namespace cudalabs {

template <class Function>
struct Absent;

template <class Result, class... Arguments>
struct Absent<Result(Arguments...)> {
  static Result call(Arguments...) { throw NoGpu("this build has no CUDA"); }
};

}  // namespace cudalabs

#define CUDA_ONLY(function) ::cudalabs::Absent<decltype(function)>::call
#else
#define CUDA_ONLY(function) function
#endif
