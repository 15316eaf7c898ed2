// Writes out the edges of even bins, as NumPy returns them.
#pragma once

#include <cuda_runtime_api.h>

#include "histogram/library/binning/even_bins.h"
#include "histogram/library/job.h"

namespace cudalabs::histogram {

// Writes to the array at the dimension's `edges`, which is otherwise unused with even spacing. The
// edges are floats if that array's type is f32, and doubles otherwise.
class EvenEdges {
 public:
  EvenEdges(const Dimension &of, bool is_joint)
      : bins_(of.axis, has_float_edges(of, is_joint)),
        count_(of.axis.bins + 1),
        are_floats_(of.edges.type == NumberType::f32),
        edges_(const_cast<void *>(of.edges.data)) {}

  // Each of `threads` threads calls this, and writes its part.
  HOST_DEVICE void write(uint32_t thread = 0, uint32_t threads = 1) const {
    for (uint32_t i = thread; i < count_; i += threads) {
      if (are_floats_) static_cast<float *>(edges_)[i] = static_cast<float>(bins_.edge(i));
      if (!are_floats_) static_cast<double *>(edges_)[i] = bins_.edge(i);
    }
  }

  cudaError_t write_on_gpu(cudaStream_t stream) const;

 private:
  EvenBins bins_;
  uint32_t count_;
  bool are_floats_;
  void *edges_;
};

}  // namespace cudalabs::histogram
