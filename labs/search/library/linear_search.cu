#include "search/library/linear_search.cuh"

#include "search/library/kmp.h"

namespace cudalabs::search {
namespace {

constexpr unsigned threads = 128;

// Each entry depends on earlier ones, so one thread makes them all, and waits for every load. That
// is far quicker in shared memory, where the keyword fits.
__global__ void build_table(Keyword keyword, Budget budget, uint32_t *table) {
  constexpr size_t shared_size = 8192;
  __shared__ uint8_t shared_bytes[shared_size];
  __shared__ uint32_t shared_table[Kmp::table_entries(shared_size)];
  if (!budget.is_gone()) return;
  if (keyword.size > shared_size) {
    if (threadIdx.x == 0) Kmp::fill_table(keyword, table);
    return;
  }
  for (unsigned i = threadIdx.x; i < keyword.size; i += blockDim.x)
    shared_bytes[i] = keyword.fold(keyword.bytes[i]);
  __syncthreads();
  if (threadIdx.x == 0) Kmp::fill_table({shared_bytes, keyword.size}, shared_table);
  __syncthreads();
  for (unsigned i = threadIdx.x; i < Kmp::table_entries(keyword.size); i += blockDim.x)
    table[i] = shared_table[i];
}

// KMP learns of a match at its last byte, so that is the bit which it sets.
template <bool IgnoreCase>
__global__ void __launch_bounds__(threads)
    mark_with_kmp(AlignedText text, Keyword keyword, Budget budget,
                  const uint32_t *__restrict__ table, size_t groups_a_thread, MatchMasks marked) {
  const size_t first_group = grid_thread() * groups_a_thread;
  if (first_group >= marked.groups || *budget.spent <= budget.limit) return;
  const size_t first_end = text.begin + keyword.size - 1;
  if (first_group == 0) *marked.origin = -static_cast<int64_t>(first_end);
  keyword.ignore_case = IgnoreCase;  // Now the compiler knows it too.

  // A match that ends in the stretch may begin before it, so the automaton gets a run-up.
  const size_t begin = first_group * group_bits;
  const size_t end = min(first_group + groups_a_thread, marked.groups) * group_bits;
  const size_t run_up = min(begin, round_up(keyword.size - 1, mask_bits));
  Kmp kmp(table, keyword.size);
  unsigned count = 0;
  for (size_t position = begin - run_up; position < end; position += mask_bits) {
    const Window window(text, position);
    uint64_t mask = 0;
#pragma unroll
    for (unsigned i = 0; i < mask_bits; ++i) {
      if (kmp.feed(keyword.fold(window.byte(i)))) mask |= uint64_t{1} << i;
    }
    if (position < begin) continue;

    mask &= bits_within(position, first_end, text.end);
    marked.masks[position / mask_bits] = mask;
    count += __popcll(mask);
    if ((position + mask_bits) % group_bits == 0) {
      marked.counts[position / group_bits] = count;
      count = 0;
    }
  }
}

}  // namespace

cudaError_t mark_linearly_if_needed(const AlignedText &text, Keyword keyword, Budget budget,
                                    uint32_t *table, const MatchMasks &marked,
                                    cudaStream_t stream) {
  build_table<<<1, 1024, 0, stream>>>(keyword, budget, table);
  // With a stretch of twice the keyword, the run-ups add half to the work at most.
  const size_t groups_a_thread = ceil_div(2 * keyword.size, group_bits);
  const unsigned blocks = ceil_div(marked.groups, groups_a_thread * threads);
  const auto kernel = keyword.ignore_case ? mark_with_kmp<true> : mark_with_kmp<false>;
  kernel<<<blocks, threads, 0, stream>>>(text, keyword, budget, table, groups_a_thread, marked);
  return cudaGetLastError();
}

}  // namespace cudalabs::search
