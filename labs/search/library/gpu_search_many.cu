// Many keywords in one pass, in three steps. In each, a warp takes a stretch of the text.
//
// 1. A filter (hash_filter.h) reads the text, and lists the places where a keyword may start.
// 2. An automaton (automaton.h) verifies those, and counts the matches. Where they are too many, it
//    reads the whole stretch instead, so the time is always linear.
// 3. After a prefix sum over the stretches, each writes its matches, which are in order already.
#include "common/include/cudalabs/search.h"
#include "search/library/arguments.h"
#include "search/library/stretches.cuh"

namespace cudalabs {

using namespace search;

// The workspace holds a tally for each keyword, and then the stretches.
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
  uint64_t *tallies = nullptr;
  if (matches.counts != nullptr) {
    tallies = static_cast<uint64_t *>(workspace);
    RETURN_IF_FAILED(cudaMemsetAsync(tallies, 0, set.size() * sizeof(uint64_t), stream));
  }
  RETURN_IF_FAILED(list_candidates(aligned, tables.hashes, stretches, stream));
  RETURN_IF_FAILED(count_matches(aligned, tables.automaton, stretches, tallies, stream));
  return report_matches(aligned, tables.automaton, stretches, tallies, matches, stream);
}

}  // namespace cudalabs
