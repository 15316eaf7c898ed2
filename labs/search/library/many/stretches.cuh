// A search for many keywords gives each warp a stretch of the text. This file has what the kernels
// share: loads from any position, and the arrays in which they pass on each stretch's results.
#pragma once

#include "search/library/many/keyword_tables.h"
#include "search/library/window.cuh"

namespace cudalabs::search {

// Loads 8 bytes from a position of any alignment. Bytes outside the text read as zero.
__device__ inline uint64_t eight_bytes_at(const AlignedText &text, int64_t position) {
  const int64_t aligned = position & -8;
  if (aligned < static_cast<int64_t>(text.begin) || aligned + 16 > static_cast<int64_t>(text.end)) {
    return uint64_t{Window::edge_word(text, position + 4)} << 32 |
           Window::edge_word(text, position);
  }
  const auto *both = reinterpret_cast<const uint64_t *>(text.base + aligned);
  const unsigned shift = 8 * (position - aligned);
  return __ldg(both) >> shift | __ldg(both + 1) << 1 << (63 - shift);
}

// Loads 16 bytes. `position` is a multiple of 16. Bytes outside the text read as zero. A lane soon
// wants the neighbouring bytes too, so the load goes through the L1 cache.
__device__ inline uint4 vector_at(const AlignedText &text, size_t position) {
  if (position >= text.begin && position + vector_bytes <= text.end)
    return __ldg(reinterpret_cast<const uint4 *>(text.base + position));
  return {Window::edge_word(text, position), Window::edge_word(text, position + 4),
          Window::edge_word(text, position + 8), Window::edge_word(text, position + 12)};
}

// A position that has passed the filter.
struct alignas(8) Candidate {
  uint32_t relative;  // The position, counted from the start of its stretch.
  // At first the reach: no keyword here is longer. After verifying, the longest keyword or
  // no_keyword.
  uint32_t value;
};

// Replaces a candidate's reach by its longest keyword or no_keyword, and returns that. The
// automaton reads that many bytes, from last to first. `start` is the stretch's.
__device__ inline uint32_t verify(const AlignedText &text, const Automaton &automaton,
                                  int64_t start, Candidate &candidate) {
  auto [relative, reach] = candidate;
  for (Automaton::State state = 0;;) {
    const uint64_t eight = eight_bytes_at(text, start + relative + reach - 8);
#pragma unroll
    for (int shift = 56; shift >= 0; shift -= 8) {
      state = automaton.after(state, eight >> shift);
      if (--reach == 0) return candidate.value = automaton.keyword_of(state);
    }
  }
}

// With short keywords whose rows stay in the L1 cache, step 1 verifies and counts its candidates
// itself. Their text is then still in the L2 cache.
constexpr bool is_quick_to_verify(const Automaton &automaton) {
  return automaton.longest <= 32 && automaton.row_count * automaton.symbol_count <= 16 << 10;
}

// How the text is divided, and the arrays in the workspace that describe each stretch.
struct Stretches {
  // A stretch's list has room for one candidate in this many bytes. A stretch with more is dense.
  // So is a stretch whose candidates would take too long to verify. The automaton reads all of a
  // dense stretch, and each lane takes one piece of it.
  static constexpr unsigned bytes_a_candidate = 32;
  static constexpr uint32_t dense = UINT32_MAX;

  static size_t workspace_bytes(size_t text_size, size_t longest) {
    const size_t covered = text_size + vector_bytes + size_for(SIZE_MAX, longest);
    const size_t most = covered / group_bits;
    return round_up(covered / bytes_a_candidate * sizeof(Candidate) +
                        most * (sizeof *totals + sizeof *list_sizes) + scan_scratch_bytes(most),
                    16);
  }

  Stretches(void *memory, const AlignedText &text, const HashFilter &filter)
      : size(size_for(text.end / resident_blocks(warp_size), filter.longest)),
        lag(filter.lag()),
        count(std::max<size_t>(1, ceil_div(text.end, size))),
        lists(static_cast<Candidate *>(memory)),
        totals(reinterpret_cast<uint64_t *>(lists + count * list_capacity())),
        list_sizes(reinterpret_cast<uint32_t *>(totals + count)),
        scratch(list_sizes + count) {}

  __host__ __device__ uint32_t list_capacity() const { return size / bytes_a_candidate; }
  __device__ uint32_t piece_size() const { return size / warp_size; }

  // The stretch's first position. The filter's samples start at an aligned position, and a sample
  // covers the positions from `lag` bytes before it.
  __device__ int64_t start(size_t stretch) const {
    return static_cast<int64_t>(stretch * size) - lag;
  }
  __device__ Candidate *list(size_t stretch) const { return lists + stretch * list_capacity(); }

  uint32_t size, lag;
  size_t count;
  Candidate *lists;  // Each stretch's candidates, in ascending order.
  // Each stretch's number of matches. Step 3 replaces them with their inclusive prefix sum.
  uint64_t *totals;
  uint32_t *list_sizes;  // Each list's length, or `dense`.
  void *scratch;

 private:
  // Chooses the size of a stretch. A long one has enough candidates to keep a warp's lanes busy.
  // But a short text needs short stretches to fill the GPU. A piece is at least as long as the
  // longest keyword, so reading beyond each piece at most doubles the work.
  static size_t size_for(size_t share_of_a_warp, size_t longest) {
    const size_t wanted = std::min<size_t>(share_of_a_warp, 32 << 10);
    return round_up(std::max(wanted, warp_size * longest), group_bits);
  }
};

// Step 1 of the search. It fills `lists` and `list_sizes`.
cudaError_t list_candidates(const AlignedText &text, const KeywordTables &tables,
                            const Stretches &stretches, cudaStream_t stream);

}  // namespace cudalabs::search
