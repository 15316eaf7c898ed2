// A search for many keywords gives each warp a stretch of the text. This is what its kernels hand
// to each other about each stretch.
#pragma once

#include "search/library/keyword_tables.h"
#include "search/library/window.cuh"

namespace cudalabs::search {

// A place that has passed the filter.
struct alignas(8) Candidate {
  uint32_t place;  // Within its stretch.
  uint32_t value;  // Its reach, and once it is verified, its longest keyword or no_keyword.
};

// Lies in a workspace.
struct Stretches {
  // A stretch with more candidates is dense. So is one whose candidates reach too far. The
  // automaton then reads all of it, each lane a piece.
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

  // The position of its first place. Its samples are aligned, so its places start a little earlier.
  __device__ int64_t start(size_t stretch) const {
    return static_cast<int64_t>(stretch * size) - lag;
  }
  __device__ Candidate *list(size_t stretch) const { return lists + stretch * list_capacity(); }
  // A dense stretch has these in place of its list: its matches up to the end of each piece.
  __device__ uint64_t *piece_ends(size_t stretch) const {
    return reinterpret_cast<uint64_t *>(list(stretch));
  }

  uint32_t size, lag;
  size_t count;
  Candidate *lists;  // Each in ascending order.
  uint64_t *totals;  // The matches in each stretch, and after a prefix sum, those up to its end.
  uint32_t *list_sizes;  // Or `dense`.
  void *scratch;

 private:
  // Long stretches fill the warps that verify, but a short text must still fill the GPU. A piece is
  // no shorter than a keyword, so the automaton's run-ups double the work at most.
  static size_t size_for(size_t share_of_a_warp, size_t longest) {
    const size_t wanted = std::min<size_t>(share_of_a_warp, 32 << 10);
    return round_up(std::max(wanted, warp_size * longest), group_bits);
  }
};

// The three steps of a search. The first fills the lists.
cudaError_t list_candidates(const AlignedText &text, const HashFilter &filter,
                            const Stretches &stretches, cudaStream_t stream);

// Verifies them, and counts each stretch's matches. Unless `tallies` is null, it adds to each how
// often that keyword is the longest at a place.
cudaError_t count_matches(const AlignedText &text, const Automaton &automaton,
                          const Stretches &stretches, uint64_t *tallies, cudaStream_t stream);

// Fills `matches`.
cudaError_t report_matches(const AlignedText &text, const Automaton &automaton,
                           const Stretches &stretches, const uint64_t *tallies,
                           KeywordMatches matches, cudaStream_t stream);

}  // namespace cudalabs::search
