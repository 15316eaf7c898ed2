// Sends each call of the CUDA runtime either to NVIDIA's or to the simulator.
//
// With the linker's --wrap, a program's calls of cudaMalloc go to __wrap_cudaMalloc, and NVIDIA's
// own is __real_cudaMalloc. Each wrapper is a generic lambda behind an ifunc, so that no call's
// parameters have to be spelled out.
#include "simulator/runtime/runtime.h"

namespace cudalabs::sim {

// Whether a call follows a pointer to this type, as it does to store a result. It follows neither
// a handle, whose type is incomplete to a program, nor `void *`, which region_of checks.
template <class T>
constexpr bool is_followed =
    !std::is_same_v<T, cudaArray> && (std::is_function_v<T> || requires { sizeof(T); });

template <class Argument>
static bool is_missing(Argument argument) {
  // An array of nodes may be empty, and the other two are optional in every call.
  if constexpr (std::is_pointer_v<Argument> && !std::is_same_v<Argument, const cudaGraphNode_t *> &&
                !std::is_same_v<Argument, const cudaGraphEdgeData *> &&
                !std::is_same_v<Argument, const cudaResourceViewDesc *>)
    return argument == nullptr && is_followed<std::remove_const_t<std::remove_pointer_t<Argument>>>;
  return false;
}

// `missing` has an entry for each argument.
static void refuse_null_pointers(std::string_view name, std::initializer_list<bool> missing) {
  // The arguments that CUDA lets be null, counted from 1.
  static constexpr std::pair<std::string_view, unsigned> optional[] = {
      {"cudaArrayGetInfo", 1},
      {"cudaArrayGetInfo", 2},
      {"cudaArrayGetInfo", 3},
      {"cudaDeviceGetStreamPriorityRange", 1},
      {"cudaDeviceGetStreamPriorityRange", 2},
      {"cudaGraphGetNodes", 2},
      {"cudaLaunchCooperativeKernel", 4},
      {"cudaLaunchKernel", 4},
      {"cudaLaunchKernelExC", 3},
      {"cudaMemGetInfo", 1},
      {"cudaMemGetInfo", 2},
      {"cudaStreamEndCapture", 2}};
  name = name.substr(0, name.find('_'));  // Without a suffix such as _ptsz.
  unsigned number = 0;
  for (const bool is_null : missing) {
    ++number;
    if (is_null && std::ranges::count(optional, std::pair(name, number)) == 0)
      throw Refusal(cudaErrorInvalidValue, concat("argument ", number, " is a null pointer"));
  }
}

template <class... Arguments>
static cudaError_t simulate(const char *name, cudaError_t (*call)(Arguments...),
                            Arguments... arguments) {
  const auto bound = [&] {
    refuse_null_pointers(name, {is_missing(arguments)...});
    return call(arguments...);
  };
  using Bound = decltype(bound);
  const auto invoke = [](const void *of) { return (*static_cast<Bound *>(of))(); };
  return runtime().serve(name, call != nullptr ? +invoke : nullptr, &bound);
}

}  // namespace cudalabs::sim

// NOLINTBEGIN(bugprone-reserved-identifier)
#define SWITCH(name, symbol)                                           \
  extern "C" {                                                         \
  [[gnu::weak]] decltype(name) __real_##symbol;                        \
  [[gnu::used]] static decltype(name) *resolve_##symbol() {            \
    return [](auto... arguments) {                                     \
      using namespace cudalabs::sim;                                   \
      return is_running() ? simulate(#symbol, api::name, arguments...) \
                          : __real_##symbol(arguments...);             \
    };                                                                 \
  }                                                                    \
  [[gnu::ifunc("resolve_" #symbol)]] decltype(name) __wrap_##symbol;   \
  }
#define RUNTIME_CALL(name) SWITCH(name, name)
#define PER_THREAD_CALL(name, suffix) SWITCH(name, name##suffix)
#pragma GCC visibility push(default)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <runtime_calls.inc>
#pragma GCC diagnostic pop
#pragma GCC visibility pop
#undef RUNTIME_CALL
#undef PER_THREAD_CALL
#undef SWITCH
// NOLINTEND(bugprone-reserved-identifier)
