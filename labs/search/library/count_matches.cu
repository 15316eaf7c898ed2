// Runs the automaton: from each candidate of a stretch, or over all of it if that is less work.
#include "common/gpu/counting/claimed_counters.cuh"
#include "search/library/backward_walk.cuh"

namespace cudalabs::search {
namespace {

constexpr unsigned warps = 8;
constexpr unsigned threads = warps * warp_size;

// How often each keyword is the longest at a place. With null `tallies`, it does nothing.
class BlockTallies {
 public:
  // The whole block makes this, and calls `flush`.
  __device__ BlockTallies(uint64_t *tallies, uint32_t *shared)
      : tallies_(tallies), frequent_(shared) {
    if (tallies_ != nullptr) frequent_.clear();
  }

  __device__ void add(uint32_t keyword) const {
    if (tallies_ != nullptr && !frequent_.try_to_add(keyword, 1)) atomic_add(&tallies_[keyword], 1);
  }

  __device__ void flush() const {
    if (tallies_ == nullptr) return;
    frequent_.flush(
        [&](uint32_t keyword, uint32_t count) { atomic_add(&tallies_[keyword], count); });
  }

 private:
  uint64_t *tallies_;
  ClaimedCounters frequent_;
};

// A warp verifies 32 candidates in as many steps as the one that reaches furthest. An OR is cheaper
// than that maximum, and less than twice it.
__device__ bool is_worth_verifying(const Candidate *list, uint32_t size, uint32_t piece_size) {
  if (size == Stretches::dense) return false;
  uint32_t steps = 0;
  for (uint32_t first = 0; first < size && steps <= 2 * piece_size; first += warp_size) {
    const uint32_t i = first + threadIdx.x % warp_size;
    steps += warp_or(i < size ? list[i].value : 0);
  }
  return steps <= 2 * piece_size;
}

__device__ void count_stretch(const AlignedText &text, const Automaton &automaton,
                              const Stretches &stretches, size_t stretch,
                              const BlockTallies &tallies) {
  uint64_t mine = 0;
  const auto count = [&](uint32_t keyword) {
    mine += automaton.family(keyword).size();
    tallies.add(keyword);
  };
  const unsigned lane = threadIdx.x % warp_size;
  Candidate *list = stretches.list(stretch);
  const uint32_t list_size = stretches.list_sizes[stretch];
  const bool is_dense = !is_worth_verifying(list, list_size, stretches.piece_size());
  if (is_dense) {
    walk_piece(text, automaton, stretches, stretch,
               [&](uint64_t, uint32_t keyword) { count(keyword); });
  } else {
    for (uint32_t i = lane; i < list_size; i += warp_size) {
      const auto [place, reach] = list[i];
      const uint32_t keyword = keyword_at(text, automaton, stretches.start(stretch) + place, reach);
      list[i].value = keyword;
      if (keyword != Automaton::no_keyword) count(keyword);
    }
  }
  __syncwarp();
  uint64_t total = 0;
  const uint64_t before = sum_in_lower_lanes(mine, total);
  if (is_dense) stretches.piece_ends(stretch)[lane] = before + mine;
  if (lane == 0) {
    stretches.totals[stretch] = total;
    if (is_dense || total == 0) stretches.list_sizes[stretch] = total == 0 ? 0 : Stretches::dense;
  }
}

__global__ void __launch_bounds__(threads)
    count_stretches(AlignedText text, Automaton automaton, Stretches stretches, uint64_t *tallies) {
  extern __shared__ uint32_t tally_memory[];
  const BlockTallies of_block(tallies, tally_memory);
  const size_t stretch = grid_thread() / warp_size;
  if (stretch < stretches.count) count_stretch(text, automaton, stretches, stretch, of_block);
  of_block.flush();
}

}  // namespace

cudaError_t count_matches(const AlignedText &text, const Automaton &automaton,
                          const Stretches &stretches, uint64_t *tallies, cudaStream_t stream) {
  const size_t shared_bytes = tallies == nullptr ? 0 : ClaimedCounters::shared_bytes;
  count_stretches<<<ceil_div(stretches.count, warps), threads, shared_bytes, stream>>>(
      text, automaton, stretches, tallies);
  return cudaGetLastError();
}

}  // namespace cudalabs::search
