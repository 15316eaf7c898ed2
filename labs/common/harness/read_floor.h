// The floor that benchmarks measure against: a kernel that reads the input and does nothing else.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "common/harness/lab.h"

namespace cudalabs {

// Reads the whole 16-byte vectors of `height` rows. It may write 4 bytes of no meaning to `sink`.
cudaError_t read_floor(const void *data, size_t height, size_t row_bytes, size_t pitch_bytes,
                       void *sink, cudaStream_t stream);

// The variant `read`, for a lab whose first input is one run of bytes.
Variant flat_read_floor();

}  // namespace cudalabs
