#include "common/harness/read_floor.h"

#include "common/gpu/launch.cuh"
#include "common/gpu/wide_load.cuh"

namespace cudalabs {
namespace {

// With nothing to merge, many short blocks beat any resident grid: the hardware balances them.
constexpr unsigned threads = 512;
constexpr unsigned loads = 2;
constexpr size_t max_grid_rows = 65535;

__global__ void __launch_bounds__(threads)
    read_rows(const char *data, size_t height, size_t row_bytes, size_t pitch_bytes,
              uint32_t *sink) {
  const size_t row = size_t{blockIdx.z} * gridDim.y + blockIdx.y;
  if (row >= height) return;
  const char *start = data + row * pitch_bytes;
  const unsigned skipped = elements_to_boundary(start);

  uint4 vectors[loads] = {};
#pragma unroll
  for (unsigned i = 0; i < loads; ++i) {
    const size_t index = (size_t{blockIdx.x} * loads + i) * threads + threadIdx.x;
    const size_t offset = skipped + index * vector_bytes;
    if (offset + vector_bytes <= row_bytes) vectors[i] = load_once(start + offset);
  }

  // A store that depends on every load, and almost never happens, keeps the loads alive.
  uint32_t mix = 0;
  for (const uint4 &vector : vectors) mix ^= vector.x ^ vector.y ^ vector.z ^ vector.w;
  if (mix == 0x9e3779b9) *sink = mix;
}

}  // namespace

cudaError_t read_floor(const void *data, size_t height, size_t row_bytes, size_t pitch_bytes,
                       void *sink, cudaStream_t stream) {
  if (height == 0 || row_bytes == 0) return cudaSuccess;
  const size_t layers = ceil_div(height, max_grid_rows);
  const dim3 grid(ceil_div(row_bytes, size_t{threads} * loads * vector_bytes),
                  ceil_div(height, layers), layers);
  read_rows<<<grid, threads, 0, stream>>>(static_cast<const char *>(data), height, row_bytes,
                                          pitch_bytes, static_cast<uint32_t *>(sink));
  return cudaGetLastError();
}

}  // namespace cudalabs
