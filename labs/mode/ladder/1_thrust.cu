// Rung 1, the classic method: sort, count each run with reduce_by_key, and take the largest count.
//
// max_element returns the first of equal counts, which is the smallest value.
//
// Bottleneck: every step allocates, and the runs are written out only to be read once.
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include "opt_mode.h"

size_t opt_mode_workspace_bytes(size_t /*size*/) { return 0; }

cudaError_t opt_mode(const int32_t *values, size_t size, Mode *mode, void * /*workspace*/,
                     size_t /*workspace_bytes*/, cudaStream_t stream) try {
  const auto on_stream = thrust::cuda::par.on(stream);
  thrust::device_vector<int32_t> sorted(size);
  thrust::copy_n(on_stream, values, size, sorted.begin());
  thrust::sort(on_stream, sorted.begin(), sorted.end());

  const size_t runs = thrust::unique_count(on_stream, sorted.begin(), sorted.end());
  thrust::device_vector<int32_t> distinct(runs);
  thrust::device_vector<uint32_t> counts(runs);
  thrust::reduce_by_key(on_stream, sorted.begin(), sorted.end(), thrust::make_constant_iterator(1U),
                        distinct.begin(), counts.begin());

  const auto largest = thrust::max_element(on_stream, counts.begin(), counts.end());
  const Mode result{distinct[largest - counts.begin()], *largest};
  return cudaMemcpyAsync(mode, &result, sizeof result, cudaMemcpyHostToDevice, stream);
} catch (const std::bad_alloc &) {
  return cudaErrorMemoryAllocation;
} catch (const thrust::system_error &error) {
  return static_cast<cudaError_t>(error.code().value());
}
