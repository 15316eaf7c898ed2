#pragma once

// If the CUDA call fails, returns its error from the enclosing function.
#define RETURN_IF_FAILED(call)                                \
  do {                                                        \
    const cudaError_t status_of_call = (call);                \
    if (status_of_call != cudaSuccess) return status_of_call; \
  } while (false)
