// The top rung: the register filter, with a bound on what its candidates may cost.
//
// The filter (library/window.cuh) is exact for a keyword's first 8 bytes. The rest is compared in
// one of two ways:
//
// - If the keyword has at most 64 bytes and the text at most 8 MiB, each thread compares its own
//   candidates. Even the worst text cannot make that slow.
// - Otherwise a whole warp compares each candidate, 32 bytes a step. On ordinary text that is next
//   to nothing, but "aaaa..." makes every place a long candidate. So the steps come out of a budget
//   in proportion to the text. If it runs out, the text is searched again by a method that is
//   always linear (library/linear_search.cuh).
//
// What remains is reading the text, and writing 8 bytes for each match.
#include "search/opt_search.h"

#include "search/library/arguments.h"
#include "search/library/kmp.h"
#include "search/library/linear_search.cuh"

using namespace cudalabs;
using namespace cudalabs::search;

namespace {

constexpr unsigned threads = 256;
// A warp pays for its steps in lots of this many, afterwards. So most warps never pay at all.
constexpr unsigned steps_a_payment = 256;

class Verifier {
 public:
  __device__ Verifier(const Keyword &keyword, const Budget &budget)
      : keyword_(keyword), budget_(budget) {}

  // Returns those of this lane's candidates that are matches, unless the budget runs out.
  __device__ uint64_t verify(const uint8_t *group_text, uint64_t candidates) {
    for (unsigned owners = __ballot_sync(all_lanes, candidates != 0); owners != 0 && !gave_up_;
         owners &= owners - 1) {
      const int owner = __ffs(static_cast<int>(owners)) - 1;
      for (uint64_t left = __shfl_sync(all_lanes, candidates, owner); left != 0 && !gave_up_;
           left &= left - 1) {
        const int bit = __ffsll(static_cast<long long>(left)) - 1;
        const bool is_match = rest_matches(group_text + owner * mask_bits + bit);
        if (!is_match && lane_ == owner) candidates ^= uint64_t{1} << bit;
      }
    }
    return gave_up_ ? 0 : candidates;
  }

 private:
  // A warp's steps follow one another, so one long run of them would delay the whole search. Past a
  // few matches' worth of steps, it spends all that there is.
  __device__ uint64_t payment() const {
    return steps_ > 2 * group_bits + 4 * keyword_.size / warp_size ? budget_.limit + 1
                                                                   : steps_a_payment;
  }

  __device__ bool rest_matches(const uint8_t *text) {
    const auto size = static_cast<unsigned>(keyword_.size);
    for (unsigned start = Window::filter_bytes; start < size; start += warp_size) {
      if (++steps_ % steps_a_payment == 0) {
        gave_up_ = __any_sync(all_lanes, lane_ == 0 && !budget_.spend(payment()));
      }
      const unsigned i = start + lane_;
      const bool differs = i < size && keyword_.fold(text[i]) != keyword_.fold(keyword_.bytes[i]);
      if (gave_up_ || __any_sync(all_lanes, differs)) return false;
    }
    return true;
  }

  const Keyword &keyword_;
  const Budget &budget_;
  const int lane_ = static_cast<int>(threadIdx.x % warp_size);
  unsigned steps_ = 0;
  bool gave_up_ = false;
};

// Each lane compares its own candidates, which needs no budget while the keyword is short.
__device__ uint64_t verify_alone(const uint8_t *text, uint64_t candidates, const Keyword &keyword) {
  for (uint64_t left = candidates; left != 0; left &= left - 1) {
    const int bit = __ffsll(static_cast<long long>(left)) - 1;
    unsigned differences = 0;
#pragma unroll 16
    for (unsigned i = Window::filter_bytes; i < keyword.size; ++i) {
      differences |= keyword.fold(text[bit + i]) ^ keyword.fold(keyword.bytes[i]);
    }
    if (differences != 0) candidates ^= uint64_t{1} << bit;
  }
  return candidates;
}

// Without a budget, `budget.spent` is null.
template <bool IgnoreCase>
__global__ void __launch_bounds__(threads)
    mark_matches(AlignedText text, Keyword keyword, Budget budget, MatchMasks marked) {
  const size_t group = grid_thread() / warp_size;
  if (grid_thread() == 0) *marked.origin = -static_cast<int64_t>(text.begin);
  keyword.ignore_case = IgnoreCase;  // Now the compiler knows it too.
  const bool has_budget = budget.spent != nullptr;
  // Reads of one address take turns, so one thread asks for the whole block.
  const bool too_late = has_budget && threadIdx.x == 0 && budget.is_gone();

  uint64_t mask = find_candidates<IgnoreCase>(text, grid_thread() * mask_bits, keyword);
  if (has_budget) {
    if (__syncthreads_or(too_late)) return;
    mask = Verifier(keyword, budget).verify(text.base + group * group_bits, mask);
  } else if (keyword.size > Window::filter_bytes) {
    mask = verify_alone(text.base + grid_thread() * mask_bits, mask, keyword);
  }
  if (group < marked.groups) marked.store_group(group, mask);
}

// On a short text, the three launches of a budget would take longer than the search.
bool may_cost_much(size_t size, size_t keyword_size) {
  return keyword_size > (size <= 8 << 20 ? 64 : Window::filter_bytes);
}

// The workspace holds the masks, then the budget's counter, then KMP's table.
size_t mask_bytes(size_t size) { return MatchMasks::bytes(size + vector_bytes); }

}  // namespace

size_t opt_search_workspace_bytes(size_t size, size_t keyword_size) {
  return mask_bytes(size) + sizeof(uint64_t) + Kmp::table_entries(keyword_size) * sizeof(uint32_t);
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
  const bool needs_budget = may_cost_much(size, keyword.size);
  auto *spent = reinterpret_cast<uint64_t *>(static_cast<char *>(workspace) + mask_bytes(size));
  // Enough to compare a quarter of the text, and a few whole matches.
  const Budget budget{needs_budget ? spent : nullptr,
                      (size / 4 + 4 * keyword.size) / warp_size + steps_a_payment};

  if (needs_budget) RETURN_IF_FAILED(cudaMemsetAsync(budget.spent, 0, sizeof(uint64_t), stream));
  const auto kernel = keyword.ignore_case ? mark_matches<true> : mark_matches<false>;
  const unsigned blocks = ceil_div(marked.groups * warp_size, threads);
  kernel<<<blocks, threads, 0, stream>>>(aligned, keyword, budget, marked);
  if (needs_budget) {
    auto *table = reinterpret_cast<uint32_t *>(budget.spent + 1);
    RETURN_IF_FAILED(mark_linearly_if_needed(aligned, keyword, budget, table, marked, stream));
  }
  return write_matches(marked, matches, stream);
}
