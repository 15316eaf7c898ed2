// The top rung: the register filter, on the keyword's rarest bytes, with a bound on what its
// candidates may cost.
//
// The filter (library/window.cuh) is exact for 8 bytes of the keyword. In a long text, a sample
// chooses which (library/plan.cuh). The rest is compared in one of two ways:
//
// - While there is little to compare, each thread compares its own candidates.
// - Otherwise a whole warp compares each candidate, 32 bytes a step. On ordinary text that is next
//   to nothing, but "aaaa..." makes every place a long candidate. So the steps come out of a budget
//   in proportion to the text. If it runs out, the text is searched again by a method that is
//   always linear (library/linear_search.cuh).
//
// What remains is reading the text, and writing 8 bytes for each match.
#include "search/opt_search.h"

#include "search/library/arguments.h"
#include "search/library/kmp.h"
#include "search/library/plan.cuh"
#include "search/library/verifier.cuh"

using namespace cudalabs;
using namespace cudalabs::search;

namespace {

constexpr unsigned threads = groups_a_bundle * warp_size;

// Without a plan, `plan` is null. Without a budget, `budget.spent` is.
template <bool IgnoreCase>
__global__ void __launch_bounds__(threads)
    mark_matches(AlignedText text, Keyword keyword, const Plan *plan, Budget budget,
                 MatchMasks marked) {
  const size_t position = grid_thread() * mask_bits;
  const Window window(text, position);
  const uint32_t anchor = plan == nullptr ? 0 : __ldg(&plan->anchor);
  if (position == 0) *marked.origin = -static_cast<int64_t>(text.begin + anchor);
  keyword.ignore_case = IgnoreCase;  // Now the compiler knows it too.
  const bool has_budget = budget.spent != nullptr;
  // Reads of one address take turns, so one thread asks for the whole block.
  const bool too_late = has_budget && threadIdx.x == 0 && budget.is_gone();

  uint64_t mask = window.filter<IgnoreCase>({keyword.bytes + anchor, keyword.size, IgnoreCase});
  if (mask != 0)
    mask &= bits_within(position, text.begin + anchor, keyword.places_in(text.end) + anchor);
  if (has_budget && __syncthreads_or(too_late)) return;
  if (keyword.size > Window::filter_bytes) {
    Verifier verifier(keyword, anchor, budget);
    mask = !has_budget || verifier.is_light(mask)
               ? verifier.verify_alone(text.base + position, mask)
               : verifier.verify_together(text.base + position, mask);
  }
  marked.store_group(grid_thread() / warp_size, mask);
}

// On a short text, the three launches of a budget would take longer than the search.
bool may_cost_much(size_t size, size_t keyword_size) {
  return keyword_size > (size <= 8 << 20 ? 64 : Window::filter_bytes);
}

// The workspace holds the masks, then the plan, then KMP's table.
size_t mask_bytes(size_t size) { return MatchMasks::bytes(size + vector_bytes); }

}  // namespace

size_t opt_search_workspace_bytes(size_t size, size_t keyword_size) {
  return mask_bytes(size) + sizeof(Plan) + Kmp::table_entries(keyword_size) * sizeof(uint32_t);
}

cudaError_t opt_search(const uint8_t *text, size_t size, Keyword keyword, Matches matches,
                       void *workspace, size_t workspace_bytes, cudaStream_t stream) {
  if (find_flaw(text, size, keyword, matches) != nullptr ||
      !workspace_is_valid(workspace, workspace_bytes,
                          opt_search_workspace_bytes(size, keyword.size))) {
    return cudaErrorInvalidValue;
  }
  const AlignedText aligned(text, size);
  const MatchMasks marked(workspace, aligned.end);
  auto *plan = reinterpret_cast<Plan *>(static_cast<char *>(workspace) + mask_bytes(size));
  const bool needs_budget = may_cost_much(size, keyword.size);
  // Enough to compare a quarter of the text, and a few whole matches.
  const Budget budget{needs_budget ? &plan->spent : nullptr,
                      (size / 4 + 4 * keyword.size) / warp_size + steps_a_payment};

  const bool has_plan = needs_budget && size >= 64 << 10;
  if (has_plan) {
    RETURN_IF_FAILED(make_plan(aligned, keyword, plan, stream));
  } else if (needs_budget) {
    RETURN_IF_FAILED(cudaMemsetAsync(budget.spent, 0, sizeof(uint64_t), stream));
  }
  const auto kernel = keyword.ignore_case ? mark_matches<true> : mark_matches<false>;
  kernel<<<marked.bundles(), threads, 0, stream>>>(aligned, keyword, has_plan ? plan : nullptr,
                                                   budget, marked);
  if (needs_budget) {
    auto *table = reinterpret_cast<uint32_t *>(plan + 1);
    RETURN_IF_FAILED(mark_linearly_if_needed(aligned, keyword, budget, table, marked, stream));
  }
  return write_matches(marked, matches, stream);
}
