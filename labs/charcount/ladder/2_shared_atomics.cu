// Rung 2, the classic kernel: each block counts into a table of its own in shared memory, and
// merges it once. There are two blocks for each SM.
//
// Bottleneck: a thread asks for one byte and waits. Too few are on their way to keep memory
// busy.
#include "opt_charcount.h"
#include "ref_charcount.h"

namespace {

constexpr unsigned threads = 256;

using Total = unsigned long long;  // The 64-bit type that atomicAdd takes.

__global__ void count(const uint8_t *text, size_t size, Total *counts) {
  __shared__ uint32_t table[byte_values];  // Wide enough while a block sees fewer than 2^32 bytes.
  for (unsigned bin = threadIdx.x; bin < byte_values; bin += threads) table[bin] = 0;
  __syncthreads();  // No thread may count before every bin is clear.

  const size_t first = blockIdx.x * threads + threadIdx.x;
  const size_t stride = gridDim.x * threads;
  for (size_t i = first; i < size; i += stride) atomicAdd(&table[text[i]], 1);

  __syncthreads();  // No thread may merge before every byte is counted.
  for (unsigned bin = threadIdx.x; bin < byte_values; bin += threads) {
    if (table[bin] != 0) atomicAdd(&counts[bin], table[bin]);
  }
}

unsigned sm_count() {
  int device = 0, sms = 1;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device);
  return sms;
}

}  // namespace

size_t opt_charcount_workspace_bytes() { return 0; }

cudaError_t opt_charcount_prepare(void *, size_t, cudaStream_t) { return cudaSuccess; }

cudaError_t opt_charcount(const uint8_t *text, size_t size, uint64_t *counts, void * /*workspace*/,
                          size_t /*workspace_bytes*/, cudaStream_t stream) {
  cudaMemsetAsync(counts, 0, byte_values * sizeof(uint64_t), stream);
  count<<<2 * sm_count(), threads, 0, stream>>>(text, size, reinterpret_cast<Total *>(counts));
  return cudaGetLastError();
}
