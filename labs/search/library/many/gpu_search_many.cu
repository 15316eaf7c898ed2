// Finds every match of up to 100,000 keywords, sorted by offset.
//
// The text is divided into stretches (stretches.cuh). In each of three steps, a warp takes one
// stretch:
//
// 1. list_candidates.cu runs a hash filter over the stretch. It lists the candidates, which are the
//    positions where a keyword may start.
// 2. count_stretches runs an automaton (automaton.h) on each candidate, one to a lane, and counts
//    the matches. If the candidates would cost too much, the automaton reads the whole stretch
//    instead (dense_stretches.cu). That keeps the time linear.
// 3. A prefix sum over the counts says where each stretch's matches go in the output, and
//    write_stretches writes them.
//
// This is fast because the filter rules out most positions with lookups in shared memory, however
// many keywords there are. And the matches are found in order, so nothing has to be sorted.
#include <cub/device/device_scan.cuh>

#include "common/include/cudalabs/search.h"
#include "search/library/arguments.h"
#include "search/library/many/dense_stretches.cuh"
#include "search/library/many/longest_counter.cuh"

namespace cudalabs::search {
namespace {

constexpr unsigned warps = 8;
constexpr unsigned threads = warps * warp_size;

// Whether verifying the candidates costs no more than reading the whole stretch. A warp verifies 32
// candidates in as many steps as the longest reach among them. The OR of the reaches stands in for
// that maximum: it is cheaper to compute, and less than twice as large.
__device__ bool is_worth_verifying(const Candidate *list, uint32_t size, uint32_t piece_size) {
  uint32_t steps = 0;
  for (uint32_t first = 0; first < size && steps <= 2 * piece_size; first += warp_size) {
    const uint32_t i = first + threadIdx.x % warp_size;
    steps += warp_or(i < size ? list[i].value : 0);
  }
  return steps <= 2 * piece_size;
}

// Counts one stretch's matches, unless it is dense.
__device__ void count_stretch(const AlignedText &text, const Automaton &automaton,
                              const Stretches &stretches, size_t stretch,
                              const LongestCounter &counter) {
  const unsigned lane = threadIdx.x % warp_size;
  Candidate *list = stretches.list(stretch);
  const uint32_t list_size = stretches.list_sizes[stretch];
  const bool is_verified = is_quick_to_verify(automaton);
  const bool is_dense =
      list_size == Stretches::dense ||
      (!is_verified && !is_worth_verifying(list, list_size, stretches.piece_size()));
  uint64_t mine = 0;
  for (uint32_t i = lane; i < list_size && !is_dense; i += warp_size) {
    const uint32_t keyword =
        is_verified ? list[i].value : verify(text, automaton, stretches.start(stretch), list[i]);
    if (keyword == Automaton::no_keyword) continue;
    mine += automaton.family(keyword).size();
    counter.add(keyword);
  }
  __syncwarp();
  const uint64_t total = warp_sum(mine);
  if (lane != 0) return;
  stretches.totals[stretch] = total;
  if (total == 0) stretches.list_sizes[stretch] = is_dense ? Stretches::dense : 0;
}

__global__ void __launch_bounds__(threads)
    count_stretches(AlignedText text, Automaton automaton, Stretches stretches,
                    uint64_t *longest_counts) {
  extern __shared__ uint32_t counter_memory[];
  const LongestCounter of_block(longest_counts, counter_memory);
  const size_t stretch = grid_thread() / warp_size;
  if (stretch < stretches.count) count_stretch(text, automaton, stretches, stretch, of_block);
  of_block.flush();
}

// Step 2. Unless `longest_counts` is null, it also adds to that array, as LongestCounter does.
cudaError_t count_matches(const AlignedText &text, const Automaton &automaton,
                          const Stretches &stretches, uint64_t *longest_counts,
                          cudaStream_t stream) {
  const size_t shared_bytes = longest_counts == nullptr ? 0 : ClaimedCounters::shared_bytes;
  if (longest_counts != nullptr || !is_quick_to_verify(automaton))
    count_stretches<<<ceil_div(stretches.count, warps), threads, shared_bytes, stream>>>(
        text, automaton, stretches, longest_counts);
  return count_dense_stretches(text, automaton, stretches, longest_counts, stream);
}

// The warp writes the matches of `count` verified candidates, from `slot` of the output on. Their
// positions count from the offset `start`.
template <class CandidateAt>
__device__ void write_candidates(const Automaton &automaton, uint32_t count,
                                 CandidateAt candidate_at, uint64_t start, uint64_t slot,
                                 const KeywordMatches &matches) {
  for (uint32_t first = 0; first < count; first += warp_size) {
    const uint32_t i = first + threadIdx.x % warp_size;
    const auto [relative, keyword] =
        i < count ? candidate_at(i) : Candidate{0, Automaton::no_keyword};
    const uint32_t mine = keyword == Automaton::no_keyword ? 0 : automaton.family(keyword).size();
    uint32_t in_batch = 0;
    const uint32_t before = sum_in_lower_lanes(mine, in_batch);
    if (mine != 0) automaton.write_family(keyword, start + relative, slot + before, matches);
    slot += in_batch;
  }
}

// The warp writes one piece's notes at a time. If some are missing, the automaton reads the stretch
// again.
__device__ void write_dense_stretch(const AlignedText &text, const Automaton &automaton,
                                    const Stretches &stretches, size_t stretch, uint64_t slot,
                                    const KeywordMatches &matches) {
  const Piece own(stretches, stretch, threadIdx.x % warp_size);
  const Piece::Header header = own.header();
  if (__any_sync(all_lanes, !own.has_all_notes())) {
    slot += header.end;
    return walk_piece(text, automaton, own.start, stretches.piece_size(),
                      [&](uint32_t relative, uint32_t keyword) {
                        slot -= automaton.family(keyword).size();
                        automaton.write_family(keyword, own.start + relative - text.begin, slot,
                                               matches);
                      });
  }
  uint64_t before = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const Piece piece(stretches, stretch, lane);
    const uint32_t notes = __shfl_sync(all_lanes, header.notes, lane);
    write_candidates(
        automaton, notes, [&](uint32_t i) { return piece.noted(notes - 1 - i); },
        piece.start - text.begin, slot + before, matches);
    before = __shfl_sync(all_lanes, header.end, lane);
  }
}

// Each warp writes one stretch's matches.
__global__ void __launch_bounds__(threads)
    write_stretches(AlignedText text, Automaton automaton, Stretches stretches,
                    KeywordMatches matches) {
  if (grid_thread() == 0) *matches.total = stretches.totals[stretches.count - 1];
  const size_t stretch = grid_thread() / warp_size;
  if (stretch >= stretches.count) return;
  const uint32_t list_size = stretches.list_sizes[stretch];
  const uint64_t slot = stretch == 0 ? 0 : stretches.totals[stretch - 1];
  if (slot >= matches.capacity) return;
  if (list_size == Stretches::dense)
    return write_dense_stretch(text, automaton, stretches, stretch, slot, matches);
  write_candidates(
      automaton, list_size, [&](uint32_t i) { return stretches.list(stretch)[i]; },
      stretches.start(stretch) - text.begin, slot, matches);
}

// Computes each keyword's number of matches. Wherever a keyword is the longest match, its whole
// family matches: the keyword itself, and the keywords that are its prefixes.
__global__ void __launch_bounds__(threads)
    count_families(Automaton automaton, const uint64_t *longest_counts, uint64_t *counts) {
  const size_t keyword = grid_thread();
  if (keyword >= automaton.keyword_count || longest_counts[keyword] == 0) return;
  for (const uint32_t member : automaton.family(keyword))
    atomic_add(&counts[member], longest_counts[keyword]);
}

// Step 3, which fills `matches`.
cudaError_t report_matches(const AlignedText &text, const Automaton &automaton,
                           const Stretches &stretches, const uint64_t *longest_counts,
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
        automaton, longest_counts, matches.counts);
  }
  return cudaGetLastError();
}

}  // namespace
}  // namespace cudalabs::search

namespace cudalabs {

using namespace search;

// The workspace holds `longest_counts`, and then the arrays of Stretches.
size_t gpu_search_many_workspace_bytes(size_t size, const KeywordSet &set) {
  if (set.size() == 0) return 0;
  return Stretches::workspace_bytes(size, tables_of(set).automaton.longest) +
         set.size() * sizeof(uint64_t);
}

cudaError_t gpu_search_many(const uint8_t *text, size_t size, const KeywordSet &set,
                            const void *set_on_device, KeywordMatches matches, void *workspace,
                            size_t workspace_bytes, cudaStream_t stream) {
  const size_t needed = gpu_search_many_workspace_bytes(size, set);
  if (find_flaw(text, size, set, matches) != nullptr ||
      !is_valid_array(static_cast<const uint4 *>(set_on_device), 1) ||
      !workspace_is_valid(workspace, workspace_bytes, needed)) {
    return cudaErrorInvalidValue;
  }
  const KeywordTables tables = tables_of(set, set_on_device);
  const AlignedText aligned(text, size);
  const Stretches stretches(static_cast<uint64_t *>(workspace) + set.size(), aligned,
                            tables.hashes);
  uint64_t *longest_counts = nullptr;
  if (matches.counts != nullptr) {
    longest_counts = static_cast<uint64_t *>(workspace);
    RETURN_IF_FAILED(cudaMemsetAsync(longest_counts, 0, set.size() * sizeof(uint64_t), stream));
  }
  RETURN_IF_FAILED(list_candidates(aligned, tables, stretches, stream));
  RETURN_IF_FAILED(count_matches(aligned, tables.automaton, stretches, longest_counts, stream));
  return report_matches(aligned, tables.automaton, stretches, longest_counts, matches, stream);
}

}  // namespace cudalabs
