// Rung 1: every thread adds its IDs straight into counters in global memory.
//
// There is no atomic for a byte, let alone one that stops at 255. So count in wide counters, and
// clamp them afterwards. That takes three steps on the stream, because the clearing must end before
// any block counts, and the counting before any block clamps.
//
// Bottleneck: atomics on one address take turns, and most IDs share a few hundred addresses.
#include "opt_2dhisto.h"
#include "ref_2dhisto.h"

namespace {

constexpr unsigned bin_count = HISTO_HEIGHT * HISTO_WIDTH;
constexpr unsigned threads = 256;

using Total = unsigned long long;  // The 64-bit type that atomicAdd takes.

// A block takes a row at a time. Neighbouring threads read neighbouring IDs, so that their loads
// coalesce into a few wide ones.
__global__ void count(const uint32_t *input, size_t height, size_t width, size_t pitch,
                      Total *totals) {
  for (size_t y = blockIdx.x; y < height; y += gridDim.x) {
    const uint32_t *row = input + y * pitch;
    for (size_t x = threadIdx.x; x < width; x += threads) atomicAdd(&totals[row[x]], 1);
  }
}

__global__ void clamp(const Total *totals, uint8_t *bins) {
  const unsigned bin = blockIdx.x * threads + threadIdx.x;
  if (bin < bin_count) bins[bin] = min(totals[bin], Total{UINT8_MAX});
}

// As many blocks as the GPU can run at once. An SM is one of its multiprocessors.
unsigned blocks_to_fill_gpu() {
  int device = 0, sms = 1, threads_an_sm = threads;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device);
  cudaDeviceGetAttribute(&threads_an_sm, cudaDevAttrMaxThreadsPerMultiProcessor, device);
  return sms * (threads_an_sm / threads);
}

}  // namespace

size_t opt_2dhisto_workspace_bytes() { return bin_count * sizeof(Total); }

cudaError_t opt_2dhisto_prepare(void *, size_t, cudaStream_t) { return cudaSuccess; }

cudaError_t opt_2dhisto(const uint32_t *input, size_t height, size_t width, size_t pitch,
                        uint8_t *bins, void *workspace, size_t workspace_bytes,
                        cudaStream_t stream) {
  auto *totals = static_cast<Total *>(workspace);
  cudaMemsetAsync(totals, 0, workspace_bytes, stream);
  count<<<blocks_to_fill_gpu(), threads, 0, stream>>>(input, height, width, pitch, totals);
  clamp<<<(bin_count + threads - 1) / threads, threads, 0, stream>>>(totals, bins);
  return cudaGetLastError();
}
