#include "search/library/plan.cuh"

namespace cudalabs::search {
namespace {

constexpr unsigned threads = 1024;
constexpr unsigned hash_bits = 13;
constexpr unsigned most_anchors = 4096;  // Of a longer keyword, half from each end are tried.

// The bytes that the filter compares first, as a place in the table.
__device__ unsigned hash_at(const uint8_t *bytes, const Keyword &keyword) {
  uint32_t word = 0;
#pragma unroll
  for (const unsigned index : {0, 3, 4, 7}) word = word << 8 | keyword.fold(bytes[index]);
  return word * 0x9e3779b1 >> (32 - hash_bits);
}

__global__ void __launch_bounds__(threads)
    choose_anchor(AlignedText text, Keyword keyword, Plan *plan) {
  __shared__ uint32_t hits[1 << hash_bits];
  __shared__ uint32_t rarest;

  // Four threads look at 64 bytes in a row. Steps of the golden ratio spread those over the text.
  const uint32_t fraction = threadIdx.x / 4 * 0x9e3779b9;
  const size_t vectors = text.end / vector_bytes - 6;
  const size_t vector = 1 + ((fraction >> 16) * vectors >> 16) + threadIdx.x % 4;
  const auto *sampled = reinterpret_cast<const uint4 *>(text.base) + vector;
  const uint4 both[] = {__ldg(sampled), __ldg(sampled + 1)};

  const uint32_t last = keyword.size - Window::filter_bytes;
  const auto anchor_of = [&](unsigned i) { return i % 2 == 0 ? i / 2 : last - i / 2; };
  unsigned hashes[most_anchors / threads];
#pragma unroll
  for (unsigned i = 0; i < most_anchors / threads; ++i)
    hashes[i] = hash_at(keyword.bytes + anchor_of(min(i * threads + threadIdx.x, last)), keyword);
  for (unsigned i = threadIdx.x; i < 1 << hash_bits; i += threads) hits[i] = 0;
  if (threadIdx.x == 0) rarest = UINT32_MAX;
  __syncthreads();

  uint8_t bytes[sizeof both];
  memcpy(bytes, both, sizeof both);
#pragma unroll
  for (unsigned i = 0; i < vector_bytes; ++i) atomicAdd(&hits[hash_at(bytes + i, keyword)], 1);
  __syncthreads();
#pragma unroll
  for (unsigned i = 0; i < most_anchors / threads; ++i) {
    const unsigned number = i * threads + threadIdx.x;
    if (number <= last) atomicMin(&rarest, hits[hashes[i]] * most_anchors + number);
  }
  __syncthreads();
  if (threadIdx.x == 0) *plan = {0, anchor_of(rarest % most_anchors)};
}

}  // namespace

cudaError_t make_plan(const AlignedText &text, Keyword keyword, Plan *plan, cudaStream_t stream) {
  choose_anchor<<<1, threads, 0, stream>>>(text, keyword, plan);
  return cudaGetLastError();
}

}  // namespace cudalabs::search
