// Finding the mode with hash tables, which suits a few thousand different values, however they are
// scattered, and a short input of any values.
#pragma once

#include "mode/library/mode_call.cuh"

namespace cudalabs::mode {

constexpr size_t most_hashed_whole = 1 << 21;

size_t hashing_bytes(size_t size);

// Has room for every value, and so need not wait for the stream to learn whether it succeeded.
cudaError_t hash_whole(ModeCall &call, Mode *mode);

// Gives up, with no bound on the rivals, if there are too many different values.
cudaError_t try_hashing(ModeCall &call, MethodResult &result);

}  // namespace cudalabs::mode
