// opt_mode takes a sample only of over two million values, and uses its half sort only on tens of
// millions. These do so on short inputs, so that `check`, the sanitizers and the soak reach every
// method. Both take opt_mode's workspace.
#pragma once

#include <atomic>

#include "mode/library/any_mode.h"
#include "mode/library/methods.h"
#include "mode/opt_mode.h"

namespace cudalabs::mode {

decltype(opt_mode) always_half_sort;  // From 300,000 values on.
template <class Value>
cudaError_t always_sample(const Value *values, size_t size, ModeOf<Value> *mode, void *workspace,
                          size_t workspace_bytes, cudaStream_t stream);

// How many calls of always_sample have used each Method.
inline std::array<std::atomic<int64_t>, method_names.size()> method_uses;

}  // namespace cudalabs::mode
