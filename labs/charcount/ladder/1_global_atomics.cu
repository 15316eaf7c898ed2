// Rung 1: every thread adds its bytes straight into the counts in global memory.
//
// Bottleneck: atomics on one address take turns, and a fifth of English is one byte, the space.
#include "opt_charcount.h"
#include "ref_charcount.h"

namespace {

constexpr unsigned threads = 256;

using Total = unsigned long long;  // The 64-bit type that atomicAdd takes.

// A grid-stride loop: the whole grid moves along the text, so any number of threads covers it.
__global__ void count(const uint8_t *text, size_t size, Total *counts) {
  const size_t first = blockIdx.x * threads + threadIdx.x;
  const size_t stride = gridDim.x * threads;
  for (size_t i = first; i < size; i += stride) atomicAdd(&counts[text[i]], 1);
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

size_t opt_charcount_workspace_bytes() { return 0; }

cudaError_t opt_charcount_prepare(void *, size_t, cudaStream_t) { return cudaSuccess; }

cudaError_t opt_charcount(const uint8_t *text, size_t size, uint64_t *counts, void * /*workspace*/,
                          size_t /*workspace_bytes*/, cudaStream_t stream) {
  cudaMemsetAsync(counts, 0, byte_values * sizeof(uint64_t), stream);
  count<<<blocks_to_fill_gpu(), threads, 0, stream>>>(text, size,
                                                      reinterpret_cast<Total *>(counts));
  return cudaGetLastError();
}
