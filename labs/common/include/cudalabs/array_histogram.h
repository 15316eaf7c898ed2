// Histograms as NumPy 2 has them: of any type of number, with weights, given edges and a density.
// <cudalabs/histogram.h> includes this.
#ifndef CUDALABS_ARRAY_HISTOGRAM_H
#define CUDALABS_ARRAY_HISTOGRAM_H

#include <optional>
#include <vector>

#include "general_histogram.h"

namespace cudalabs::histogram {

// f16 is IEEE's half precision, as CUDA's __half. It is binned as float.
enum class NumberType { u8, u16, u32, u64, i8, i16, i32, i64, f16, f32, f64 };

// An array without gaps.
struct Numbers {
  NumberType type = NumberType::f64;
  const void *data = nullptr;
};

// Each bin holds its lower edge, and the last one its upper edge too.
enum class Spacing {
  ids,    // A sample is an integer, and the number of its bin.
  even,   // From the axis's `low` to its `high`. As in NumPy, an integer is rounded to double.
  edges,  // Given. Integers compare exactly with integers, and anything else as doubles.
};

struct Dimension {
  Numbers samples = {};
  Spacing spacing = Spacing::ids;
  Axis axis = {};      // Without even spacing, only its `bins` are used.
  Numbers edges = {};  // One more than the bins. They rise, and the outer two may be infinite.
};

// Bins are stored by rows. The samples and the weights are `size` numbers each, of any types.
struct Arrays {
  size_t size = 0;
  Dimension columns = {};
  std::optional<Dimension> rows = {};  // With these, the histogram is joint.
  std::optional<Numbers> weights = {};

  size_t bins() const { return size_t{columns.axis.bins} * (rows ? rows->axis.bins : 1); }
};

// Give one of the first three.
//
// Real sums are taken in double. With n samples in a bin, the error is at most about n 2^-53 times
// the sum of their weights' magnitudes. On a GPU the order varies, so the last bits can differ from
// run to run. On the CPU they depend only on the number of threads.
struct Totals {
  uint64_t *counts = nullptr;       // Without weights.
  int64_t *integer_sums = nullptr;  // Of integer weights. They are exact modulo 2^64.
  double *real_sums = nullptr;      // Of any weights.
  Rejected *rejected = nullptr;     // Optional. It counts samples, whatever they weigh.
  bool accumulate = false;          // Add to all of these, instead of overwriting them.
  // Optional. Gets each bin's total, divided by its width or area and by the sum of all totals.
  double *density = nullptr;
};

// Null if the two make sense together, and otherwise what is wrong. It reads no array.
const char *find_array_flaw(const Arrays &arrays, const Totals &totals);

// Edges in equal ratios between two positive numbers, as numpy.geomspace(low, high, bins + 1).
std::vector<double> logarithmic_edges(uint32_t bins, double low, double high);

}  // namespace cudalabs::histogram

namespace cudalabs {

// Of arrays in host memory. Edges that do not rise are refused, with their index.
Status host_array_histogram(const histogram::Arrays &arrays, const histogram::Totals &totals,
                            Where where = Where::best);

}  // namespace cudalabs

#if __has_include(<cuda_runtime_api.h>)
#include <cuda_runtime_api.h>

namespace cudalabs::histogram {

// At most that of gpu_histogram, plus 16 bytes for each given edge and 81 KiB. No pointer is used.
size_t gpu_array_histogram_workspace_bytes(const Arrays &arrays);

// Every pointer is a device pointer, that of the edges too. They are not checked: if they fall,
// samples go to the wrong bins. The workspace is aligned to 16 bytes, may hold anything, and serves
// one call at a time.
//
// The work is queued on `stream`, and the call does not wait for it. A flaw that find_array_flaw
// names, or a short workspace, returns cudaErrorInvalidValue.
cudaError_t gpu_array_histogram(const Arrays &arrays, const Totals &totals, void *workspace,
                                size_t workspace_bytes, cudaStream_t stream);

}  // namespace cudalabs::histogram
#endif

#endif  // CUDALABS_ARRAY_HISTOGRAM_H
