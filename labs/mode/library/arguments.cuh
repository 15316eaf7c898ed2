// What a call must be given, whichever method it then uses.
#pragma once

#include "mode/library/by_counting.cuh"
#include "mode/library/by_hashing.cuh"
#include "mode/library/by_sorting.cuh"

namespace cudalabs::mode {

template <class Value>
size_t workspace_bytes_for(size_t size) {
  return ModeCall<Value>::bytes(
      std::max({hashing_bytes<Value>(size), counting_bytes(size), sorting_bytes<Value>(size)}));
}

template <class Value>
bool is_valid_call(const Value *values, size_t size, const ModeOf<Value> *mode, void *workspace,
                   size_t workspace_bytes) {
  return size > 0 && size <= UINT32_MAX && is_valid_array(values, size) && mode != nullptr &&
         workspace_is_valid(workspace, workspace_bytes, workspace_bytes_for<Value>(size));
}

}  // namespace cudalabs::mode
