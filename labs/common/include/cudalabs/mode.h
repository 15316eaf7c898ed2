// The most frequent of some values, and the count of every value.
#ifndef CUDALABS_MODE_H
#define CUDALABS_MODE_H

#include <cstddef>
#include <functional>

#include "modal_value.h"
#include "numbers.h"
#include "status.h"

namespace cudalabs {

// Finds the most frequent of 1 to 2^32 - 1 values in host memory. In a tie, the smallest wins.
Status host_mode(const int32_t *values, size_t size, Mode *mode, Where where = Where::best);

struct ModeI64 {
  int64_t value;
  uint64_t count;

  bool operator==(const ModeI64 &other) const {
    return value == other.value && count == other.count;
  }
};

Status host_mode_i64(const int64_t *values, size_t size, ModeI64 *mode, Where where = Where::best);

// The functions for arrays take any type of number, with any strides. 0.0 and -0.0 are one value.
// So are all NaNs, and that value is the greatest.

// Two arrays without gaps. The values have the input's type.
struct ValueCounts {
  void *values = nullptr;
  uint64_t *counts = nullptr;
};

// If every value of a series is omitted, its mode is NaN, with a count of 0.
enum class Nans { count, omit };

// Finds the mode of each series, as scipy.stats.mode does. A series has 1 to 2^32 - 1 values.
Status host_array_mode(const Numbers &values, const Shape &shape, ValueCounts modes,
                       Nans nans = Nans::count, Where where = Where::best);

// Called once, when the number of distinct values is known. It returns room for that many. Null
// pointers end the call for lack of memory.
using MakeRoom = std::function<ValueCounts(size_t distinct)>;

// Lists each distinct value in ascending order, and its count. There are fewer than 2^32 values,
// and the shape has no batch axes.
Status host_unique_counts(const Numbers &values, const Shape &shape, const MakeRoom &make_room,
                          Where where = Where::best);

}  // namespace cudalabs

// The scalar reference. With no values, the count is 0.
cudalabs::Mode ref_mode(const int32_t *values, size_t size);

#if __has_include(<cuda_runtime_api.h>)
#include <cuda_runtime_api.h>

// The device memory that opt_mode needs: a little over twice the input, plus 9 MiB. It need not be
// initialized.
size_t opt_mode_workspace_bytes(size_t size);

// As host_mode, but every pointer is a device pointer. The values are left unchanged. The workspace
// must be aligned to 16 bytes, and serves one call at a time. A random sample may change how the
// result is found, but never the result.
//
// The work is queued on `stream`. The call may SYNCHRONIZE `stream` a few times, since the data
// decides what is launched next. So it cannot be captured in a graph. It does not wait for the
// result itself. It returns cudaErrorInvalidValue for a null pointer, a size out of range, or a
// workspace that is too small.
cudaError_t opt_mode(const int32_t *values, size_t size, cudalabs::Mode *mode, void *workspace,
                     size_t workspace_bytes, cudaStream_t stream);

// The same for int64. The workspace is a little over twice the input, plus 18 MiB.
size_t opt_mode_i64_workspace_bytes(size_t size);
cudaError_t opt_mode_i64(const int64_t *values, size_t size, cudalabs::ModeI64 *mode,
                         void *workspace, size_t workspace_bytes, cudaStream_t stream);

namespace cudalabs {

// As host_array_mode, with device pointers and with opt_mode's rules. The workspace is at most that
// of opt_mode for as many values, or of opt_mode_i64 for a type of 8 bytes. Short series need none,
// and one series of 8 or 16 bits needs about 1 MiB. Its size does not depend on the pointers.
size_t gpu_array_mode_workspace_bytes(const Numbers &values, const Shape &shape);
cudaError_t gpu_array_mode(const Numbers &values, const Shape &shape, ValueCounts modes, Nans nans,
                           void *workspace, size_t workspace_bytes, cudaStream_t stream);

// As host_unique_counts, and `make_room` returns device memory. It synchronizes `stream` before it
// calls that, but does not wait for the list itself. The workspace is up to about 4.2 times the
// input, plus 18 MiB. For numbers of 8 or 16 bits, it is about 1 MiB.
size_t gpu_unique_counts_workspace_bytes(const Numbers &values, const Shape &shape);
cudaError_t gpu_unique_counts(const Numbers &values, const Shape &shape, const MakeRoom &make_room,
                              void *workspace, size_t workspace_bytes, cudaStream_t stream);

}  // namespace cudalabs
#endif

#endif  // CUDALABS_MODE_H
