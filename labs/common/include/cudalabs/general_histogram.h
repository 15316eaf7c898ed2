// The short form of the array histogram: counts of IDs or real numbers, in up to 2^24 bins.
// <cudalabs/histogram.h> includes this.
#ifndef CUDALABS_GENERAL_HISTOGRAM_H
#define CUDALABS_GENERAL_HISTOGRAM_H

#include <cstddef>
#include <cstdint>

#include "status.h"

namespace cudalabs::histogram {

constexpr size_t max_bins = size_t{1} << 24;  // Rows times columns.

// An integer is a bin ID. A real number is placed in even bins.
enum class SampleType { u8, u16, u32, f32, f64 };

// `height` rows of `width` samples, which start `pitch` samples apart and span at most 500 GiB.
struct Samples {
  SampleType type = SampleType::u32;
  const void *values = nullptr;
  // Optional, with the same layout as `values`. If given, the histogram is 2D: `values` selects the
  // row, and `paired` selects the column.
  const void *paired = nullptr;
  size_t width = 0;
  size_t height = 1;
  size_t pitch = width;

  size_t size() const { return height * width; }
};

// Real samples fall in the same bins as with NumPy 2's histogram and histogram2d. Each bin holds
// its lower edge, and the last one its upper edge too.
//
// Integer samples are IDs if the range is left at 0 to 1, or is 0 to `bins`. With any other range,
// host_histogram bins them as doubles. For example, {4, 0, 256} puts bytes into 4 bins. find_flaw
// and gpu_histogram reject integers with such a range. On the GPU, use gpu_array_histogram for
// them.
struct Axis {
  uint32_t bins = 1;
  double low = 0;
  double high = 1;
  // Compute the edges in float. NumPy does so if the range's ends are floats, as they are when the
  // range comes from float samples.
  bool float_range = false;
};

// The bins are stored in row-major order. A 1D histogram has one row.
struct Binning {
  Axis columns;
  Axis rows;
  // With several rows and no paired samples, an ID is a uint32_t `column | row << row_shift`.
  unsigned row_shift = 0;
  // The caller promises that no sample would be rejected. A saturating count then stops reading
  // once every bin is full.
  bool all_valid = false;

  size_t bins() const { return size_t{rows.bins} * columns.bins; }
};

// The numbers of samples that are in no bin. A pair counts as one sample.
struct Rejected {
  uint64_t out_of_range;
  uint64_t not_a_number;
};

// The output. Set exactly one of `exact` and `saturating`.
struct Counts {
  uint64_t *exact = nullptr;
  uint8_t *saturating = nullptr;  // These stop at 255.
  Rejected *rejected = nullptr;   // Optional.
  bool accumulate = false;        // Add to all of these, instead of overwriting them.
};

// Returns null if the arguments are valid, and otherwise a message that says what is wrong.
const char *find_flaw(const Samples &samples, const Binning &binning, const Counts &counts);

}  // namespace cudalabs::histogram

namespace cudalabs {

// Counts samples in host memory. A sample that fits no bin is counted in `counts.rejected`.
Status host_histogram(const histogram::Samples &samples, const histogram::Binning &binning,
                      const histogram::Counts &counts, Where where = Where::best);

}  // namespace cudalabs

#if __has_include(<cuda_runtime_api.h>)
#include <cuda_runtime_api.h>

namespace cudalabs::histogram {

// The size of the workspace for calls with this many bins in all, and up to this many samples. It
// takes 4 bytes per bin. With tens of thousands of bins or more, it also takes about 2 bytes per
// sample, up to 300 MiB.
size_t gpu_histogram_workspace_bytes(size_t bins, size_t samples);

// Call this once for a new workspace. It then serves every call that it is large enough for.
cudaError_t gpu_histogram_prepare(void *workspace, size_t workspace_bytes, cudaStream_t stream);

// Counts samples in device memory. A sample that fits no bin is counted in `counts.rejected`.
//
// Every pointer is a device pointer. The workspace must be aligned to 16 bytes and prepared. It
// serves one call at a time. Paired samples are read fastest if both arrays have the same
// alignment.
//
// The work is queued on `stream`, and the call does not wait for it. It returns
// cudaErrorInvalidValue if find_flaw rejects the arguments, or if the workspace is too small.
cudaError_t gpu_histogram(const Samples &samples, const Binning &binning, const Counts &counts,
                          void *workspace, size_t workspace_bytes, cudaStream_t stream);

}  // namespace cudalabs::histogram
#endif

#endif  // CUDALABS_GENERAL_HISTOGRAM_H
