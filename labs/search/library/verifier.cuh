// Compares the rest of the keyword where the filter has found its 8 bytes at `anchor`.
#pragma once

#include "search/library/linear_search.cuh"

namespace cudalabs::search {

// A warp pays for its steps in lots of this many, afterwards. So most warps never pay at all.
constexpr unsigned steps_a_payment = 256;

// A candidate is a bit of a lane's mask, and stands for the place of the anchor.
class Verifier {
 public:
  __device__ Verifier(const Keyword &keyword, uint32_t anchor, const Budget &budget)
      : keyword_(keyword),
        anchor_(anchor),
        rest_(keyword.size - Window::filter_bytes),
        budget_(budget) {}

  // Whether the lanes are quicker by themselves: each has little to compare, and enough have some.
  __device__ bool is_light(uint64_t candidates) const {
    const unsigned busy = __popc(__ballot_sync(all_lanes, candidates != 0));
    return rest_ <= 4 * busy && !__any_sync(all_lanes, __popcll(candidates) * rest_ > mask_bits);
  }

  // Returns those of this lane's candidates that are matches. `text` is where its mask starts.
  __device__ uint64_t verify_alone(const uint8_t *text, uint64_t candidates) const {
    for (uint64_t left = candidates; left != 0; left &= left - 1) {
      const int bit = __ffsll(static_cast<long long>(left)) - 1;
      bool is_other = false;
#pragma unroll 8
      for (unsigned i = 0; i < rest_; ++i) is_other |= differs(text + bit, i);
      if (is_other) candidates ^= uint64_t{1} << bit;
    }
    return candidates;
  }

  // The same with the whole warp on each candidate, unless the budget runs out.
  __device__ uint64_t verify_together(const uint8_t *text, uint64_t candidates) {
    for (unsigned owners = __ballot_sync(all_lanes, candidates != 0); owners != 0 && !gave_up_;
         owners &= owners - 1) {
      const int owner = __ffs(static_cast<int>(owners)) - 1;
      for (uint64_t left = __shfl_sync(all_lanes, candidates, owner); left != 0 && !gave_up_;
           left &= left - 1) {
        const int bit = __ffsll(static_cast<long long>(left)) - 1;
        const bool is_match = rest_matches(text + (owner - lane_) * int{mask_bits} + bit);
        if (!is_match && lane_ == owner) candidates ^= uint64_t{1} << bit;
      }
    }
    return gave_up_ ? 0 : candidates;
  }

 private:
  // Of the bytes that the filter has not seen, number `i`.
  __device__ bool differs(const uint8_t *candidate, unsigned i) const {
    const unsigned index = i < anchor_ ? i : i + Window::filter_bytes;
    return keyword_.fold((candidate - anchor_)[index]) != keyword_.fold(keyword_.bytes[index]);
  }

  // A warp's steps follow one another, so one long run of them would delay the whole search. Past a
  // few matches' worth of steps, it spends all that there is.
  __device__ uint64_t payment() const {
    return steps_ > 2 * group_bits + 4 * keyword_.size / warp_size ? budget_.limit + 1
                                                                   : steps_a_payment;
  }

  __device__ bool rest_matches(const uint8_t *candidate) {
    for (unsigned start = 0; start < rest_; start += warp_size) {
      if (++steps_ % steps_a_payment == 0) {
        gave_up_ = __any_sync(all_lanes, lane_ == 0 && !budget_.spend(payment()));
      }
      const unsigned i = start + lane_;
      if (gave_up_ || __any_sync(all_lanes, i < rest_ && differs(candidate, i))) return false;
    }
    return true;
  }

  const Keyword &keyword_;
  const uint32_t anchor_, rest_;
  const Budget &budget_;
  const int lane_ = static_cast<int>(threadIdx.x % warp_size);
  unsigned steps_ = 0;
  bool gave_up_ = false;
};

}  // namespace cudalabs::search
