// The most frequent value, on the GPU.
#pragma once

#include <cuda_runtime_api.h>

#include "mode/ref_mode.h"

// The device memory that opt_mode needs: a little over twice the input, plus 9 MiB. It needs no
// preparing.
size_t opt_mode_workspace_bytes(size_t size);

// Finds the most frequent of 1 to 2^32 - 1 values; of several, the smallest.
//
// Every pointer is a device pointer. The values are left unchanged. The workspace is aligned to 16
// bytes, and serves one call at a time.
//
// The result is the same on every call, though a random probe may change how it is found.
//
// The call SYNCHRONIZES `stream`, a few times, because the data decides what is launched next. So
// it cannot be captured in a graph. The result itself is queued on `stream`, and not waited for. A
// null pointer, a size out of range or a short workspace returns cudaErrorInvalidValue.
cudaError_t opt_mode(const int32_t *values, size_t size, Mode *mode, void *workspace,
                     size_t workspace_bytes, cudaStream_t stream);
