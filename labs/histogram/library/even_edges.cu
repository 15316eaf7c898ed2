#include "histogram/library/even_edges.h"

#include "common/gpu/launch.cuh"

namespace cudalabs::histogram {
namespace {

__global__ void write_even_edges(EvenEdges edges) { edges.write(grid_thread(), grid_size()); }

}  // namespace

cudaError_t EvenEdges::write_on_gpu(cudaStream_t stream) const {
  constexpr uint32_t threads = 256;
  write_even_edges<<<ceil_div(count_, threads), threads, 0, stream>>>(*this);
  return cudaGetLastError();
}

}  // namespace cudalabs::histogram
