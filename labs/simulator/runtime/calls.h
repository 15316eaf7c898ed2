// The simulator's side of each of the runtime's calls. One that is not defined is unsupported.
#pragma once

#include <cuda_runtime_api.h>

#include "simulator/runtime/runtime.h"

namespace cudalabs::sim::api {

// The Makefile lists the calls, from the toolkit's own header.
#define RUNTIME_CALL(name) [[gnu::weak]] decltype(::name) name;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <runtime_calls.inc>
#pragma GCC diagnostic pop
#undef RUNTIME_CALL

}  // namespace cudalabs::sim::api
