// Finding the mode with hash tables, which suits a few thousand different values, however they are
// scattered, and a short input of any values.
#pragma once

#include "mode/library/mode_call.cuh"

namespace cudalabs::mode {

constexpr size_t most_hashed_whole = 1 << 21;

template <class Value>
size_t hashing_bytes(size_t size);

// Has room for every value, and so need not wait for the stream to learn whether it succeeded.
template <class Value>
cudaError_t hash_whole(ModeCall<Value> &call, ModeOf<Value> *mode);

// Gives up, with no bound on the rivals, if there are too many different values.
template <class Value>
cudaError_t try_hashing(ModeCall<Value> &call, MethodResult &result);

}  // namespace cudalabs::mode
