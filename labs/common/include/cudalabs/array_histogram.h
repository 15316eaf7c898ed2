// Histograms that match NumPy 2's. They take any type of number with any strides, and support
// weights, given edges, a density, and a histogram for each of many series. <cudalabs/histogram.h>
// includes this header.
#ifndef CUDALABS_ARRAY_HISTOGRAM_H
#define CUDALABS_ARRAY_HISTOGRAM_H

#include <optional>
#include <vector>

#include "general_histogram.h"
#include "numbers.h"

namespace cudalabs::histogram {

using cudalabs::Numbers;
using cudalabs::NumberType;

// Each bin holds its lower edge, and the last one its upper edge too.
enum class Spacing {
  ids,    // Each sample is an integer: the index of its bin.
  even,   // Equal widths from `axis.low` to `axis.high`. Integers round to double, as in NumPy.
  edges,  // The caller gives the edges. Two integers compare exactly, other pairs as doubles.
};

struct Dimension {
  Numbers samples = {};
  Spacing spacing = Spacing::ids;
  Axis axis = {};      // `axis.bins` is always used, and the rest only with Spacing::even.
  Numbers edges = {};  // For Spacing::edges: bins + 1 rising numbers, without strides.
};

// The input. The arrays of samples and weights have the same shape. Each may have its own type and
// strides. Numbers of 16 bits are binned as floats. The outer edges may be infinite.
struct Arrays {
  size_t size = 0;  // The length of arrays with one axis. For others, give `shape` instead.
  Dimension columns = {};
  std::optional<Dimension> rows = {};  // If given, the histogram is 2D.
  std::optional<Numbers> weights = {};
  Shape shape = {};  // Each of its series gets a histogram. They all have the same edges.
  // If given, each of the columns' samples is a uint32_t `column | row << row_shift`, and the rows
  // have no samples of their own. Both spacings must be Spacing::ids.
  std::optional<unsigned> row_shift = {};
  bool all_valid = false;  // As in Binning.

  // Of one histogram.
  size_t bins() const { return size_t{columns.axis.bins} * (rows ? rows->axis.bins : 1); }
};

// The output. Set exactly one of `counts`, `integer_sums`, `real_sums` and `saturating`. One
// series' bins follow another's, and each histogram is in row-major order.
//
// Real sums are computed in double. With n samples in a bin, the error is at most about n * 2^-53
// times the sum of their weights' magnitudes. On a GPU, the order of the additions varies, so the
// last bits can differ from run to run. On the CPU, they depend only on the number of threads.
struct Totals {
  uint64_t *counts = nullptr;       // If there are no weights.
  int64_t *integer_sums = nullptr;  // For integer weights. The sums are exact modulo 2^64.
  double *real_sums = nullptr;      // For weights of any type.
  Rejected *rejected = nullptr;     // Optional. It counts the samples of all series, unweighted.
  bool accumulate = false;          // Add to all of these, instead of overwriting them.
  // Optional. Gets each bin's total, divided by its width or area and by its histogram's sum.
  double *density = nullptr;
  uint8_t *saturating = nullptr;  // Counts that stop at 255. They have no weights and no density.
};

// Returns null if the arguments are valid, and otherwise a message. It does not read the arrays.
const char *find_array_flaw(const Arrays &arrays, const Totals &totals);

// Returns edges in equal ratios, like numpy.geomspace(low, high, bins + 1). `low` and `high` must
// be positive.
std::vector<double> logarithmic_edges(uint32_t bins, double low, double high);

}  // namespace cudalabs::histogram

namespace cudalabs {

// Computes the histogram of arrays in host memory. If the edges do not rise, it fails, and the
// message gives the index of the first bad edge.
Status host_array_histogram(const histogram::Arrays &arrays, const histogram::Totals &totals,
                            Where where = Where::best);

}  // namespace cudalabs

#if __has_include(<cuda_runtime_api.h>)
#include <cuda_runtime_api.h>

namespace cudalabs::histogram {

// The size of the workspace. It is at most that of gpu_histogram, plus 16 bytes for each given
// edge, plus 340 KiB, plus twice the size of the samples if there are several series. This function
// does not use the pointers in `arrays`. Saturating counts can take 8 more bytes for each bin, so
// give `totals` if you want those.
size_t gpu_array_histogram_workspace_bytes(const Arrays &arrays, const Totals &totals = {});

// Computes the histogram of arrays in device memory.
//
// Every pointer is a device pointer, including the edges. The edges are not checked: if they fall,
// samples go to the wrong bins. The workspace must be aligned to 16 bytes, and serves one call at a
// time. It needs no preparation.
//
// The work is queued on `stream`, and the call does not wait for it. It returns
// cudaErrorInvalidValue if find_array_flaw rejects the arguments, or if the workspace is too small.
cudaError_t gpu_array_histogram(const Arrays &arrays, const Totals &totals, void *workspace,
                                size_t workspace_bytes, cudaStream_t stream);

}  // namespace cudalabs::histogram
#endif

#endif  // CUDALABS_ARRAY_HISTOGRAM_H
