// The steps of a call: make the edges' tables, add up the samples, and divide for the density.
#include "common/gpu/launch.cuh"
#include "histogram/library/add_samples.cuh"
#include "histogram/library/as_general.h"

namespace cudalabs::histogram {
namespace {

constexpr unsigned threads = 256;

unsigned blocks_for(size_t items) {
  return std::min<size_t>(ceil_div(items, threads), resident_blocks(threads));
}

__global__ void fill_edge_table(Scale scale) { scale.fill_table(grid_thread(), grid_size()); }

template <class Total>
__global__ void sum_totals(const Total *totals, uint32_t bins, double *sum_of_all) {
  double sum = 0;
  for (size_t bin = grid_thread(); bin < bins; bin += grid_size()) sum += totals[bin];
  for (int step = 1; step < int{warp_size}; step *= 2) sum += __shfl_xor_sync(all_lanes, sum, step);
  if (threadIdx.x % warp_size == 0) atomicAdd(sum_of_all, sum);
}

template <class Total>
__global__ void divide_totals(Scales scales, const Total *totals, const double *sum_of_all,
                              double *density) {
  for (size_t bin = grid_thread(); bin < scales.bins; bin += grid_size())
    density[bin] = scales.density(bin, totals[bin], *sum_of_all);
}

cudaError_t add_arrays(Scales scales, const Arrays &arrays, const Totals &totals, void *workspace,
                       cudaStream_t stream) {
  const auto clear = [&](auto *array, size_t size) {
    if (totals.accumulate || array == nullptr) return cudaSuccess;
    return cudaMemsetAsync(array, 0, size * sizeof *array, stream);
  };
  RETURN_IF_FAILED(with_totals(totals, [&](auto *bins) { return clear(bins, scales.bins); }));
  RETURN_IF_FAILED(clear(totals.rejected, 1));
  scales.put_tables_at(workspace);
  for (const Scale &scale : scales.of) {
    if (scale.table_bytes() == 0) continue;
    fill_edge_table<<<blocks_for(cells_for(scale.bins) + 1), threads, 0, stream>>>(scale);
  }
  return add_samples(scales, arrays, totals, stream);
}

}  // namespace

size_t gpu_array_histogram_workspace_bytes(const Arrays &arrays) {
  if (as_general(arrays)) return gpu_histogram_workspace_bytes(arrays.bins(), arrays.size);
  return std::max(Scales(arrays).table_bytes(), sizeof(double));
}

cudaError_t gpu_array_histogram(const Arrays &arrays, const Totals &totals, void *workspace,
                                size_t workspace_bytes, cudaStream_t stream) {
  if (find_array_flaw(arrays, totals) != nullptr ||
      !workspace_is_valid(workspace, workspace_bytes, gpu_array_histogram_workspace_bytes(arrays)))
    return cudaErrorInvalidValue;
  const Scales scales(arrays);
  if (const auto general = as_general(arrays)) {
    RETURN_IF_FAILED(gpu_histogram_prepare(workspace, workspace_bytes, stream));
    RETURN_IF_FAILED(gpu_histogram(general->samples, general->binning, as_counts(totals), workspace,
                                   workspace_bytes, stream));
  } else {
    RETURN_IF_FAILED(add_arrays(scales, arrays, totals, workspace, stream));
  }
  if (totals.density == nullptr) return cudaSuccess;

  auto *sum_of_all = static_cast<double *>(workspace);
  RETURN_IF_FAILED(cudaMemsetAsync(sum_of_all, 0, sizeof(double), stream));
  const unsigned blocks = blocks_for(scales.bins);
  return with_totals(totals, [&](const auto *bins) {
    sum_totals<<<blocks, threads, 0, stream>>>(bins, scales.bins, sum_of_all);
    divide_totals<<<blocks, threads, 0, stream>>>(scales, bins, sum_of_all, totals.density);
    return cudaGetLastError();
  });
}

}  // namespace cudalabs::histogram
