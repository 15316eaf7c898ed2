// From the counts of the stretches to the output. A prefix sum says where each one's matches
// belong.
#include <cub/device/device_scan.cuh>

#include "search/library/backward_walk.cuh"

namespace cudalabs::search {
namespace {

constexpr unsigned threads = 256;

// A warp takes a stretch. A dense one has no list, and is read again.
__global__ void __launch_bounds__(threads)
    write_stretches(AlignedText text, Automaton automaton, Stretches stretches,
                    KeywordMatches matches) {
  if (grid_thread() == 0) *matches.total = stretches.totals[stretches.count - 1];
  const size_t stretch = grid_thread() / warp_size;
  if (stretch >= stretches.count) return;
  const unsigned lane = threadIdx.x % warp_size;
  const uint32_t list_size = stretches.list_sizes[stretch];
  uint64_t slot = stretch == 0 ? 0 : stretches.totals[stretch - 1];
  if (slot >= matches.capacity) return;

  if (list_size == Stretches::dense) {
    slot += stretches.piece_ends(stretch)[lane];
    walk_piece(text, automaton, stretches, stretch, [&](uint64_t offset, uint32_t keyword) {
      slot -= automaton.family(keyword).size();
      automaton.write_family(keyword, offset, slot, matches);
    });
    return;
  }
  for (uint32_t first = 0; first < list_size; first += warp_size) {
    const auto [place, keyword] = first + lane < list_size ? stretches.list(stretch)[first + lane]
                                                           : Candidate{0, Automaton::no_keyword};
    const uint32_t mine = keyword == Automaton::no_keyword ? 0 : automaton.family(keyword).size();
    uint32_t in_batch = 0;
    const uint32_t before = sum_in_lower_lanes(mine, in_batch);
    const uint64_t offset = stretches.start(stretch) + place - text.begin;
    if (mine != 0) automaton.write_family(keyword, offset, slot + before, matches);
    slot += in_batch;
  }
}

// Wherever a keyword is the longest, its whole family matches.
__global__ void __launch_bounds__(threads)
    count_families(Automaton automaton, const uint64_t *tallies, uint64_t *counts) {
  const size_t keyword = grid_thread();
  if (keyword >= automaton.keyword_count || tallies[keyword] == 0) return;
  for (const uint32_t member : automaton.family(keyword))
    atomic_add(&counts[member], tallies[keyword]);
}

}  // namespace

cudaError_t report_matches(const AlignedText &text, const Automaton &automaton,
                           const Stretches &stretches, const uint64_t *tallies,
                           KeywordMatches matches, cudaStream_t stream) {
  size_t scratch_bytes = scan_scratch_bytes(stretches.count);
  RETURN_IF_FAILED(cub::DeviceScan::InclusiveSum(stretches.scratch, scratch_bytes, stretches.totals,
                                                 stretches.totals,
                                                 static_cast<int>(stretches.count), stream));
  const size_t blocks = matches.capacity == 0 ? 1 : ceil_div(stretches.count * warp_size, threads);
  write_stretches<<<blocks, threads, 0, stream>>>(text, automaton, stretches, matches);
  if (matches.counts != nullptr) {
    RETURN_IF_FAILED(
        cudaMemsetAsync(matches.counts, 0, automaton.keyword_count * sizeof(uint64_t), stream));
    count_families<<<ceil_div(automaton.keyword_count, threads), threads, 0, stream>>>(
        automaton, tallies, matches.counts);
  }
  return cudaGetLastError();
}

}  // namespace cudalabs::search
