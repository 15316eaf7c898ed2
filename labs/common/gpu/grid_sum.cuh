// Sums one value from every block, in a single atomic and with no second launch.
#pragma once

#include "common/gpu/launch.cuh"

namespace cudalabs {

template <class Word>
struct GridSum {
  Word value;
  bool complete;  // True for exactly one caller: the last.
};

// The counter's top 12 bits count the callers, and the sum must fit the rest.
template <class Word>
constexpr Word one_caller = Word{1} << (8 * sizeof(Word) - 12);

// Adds part of a block's share ahead of add_across_grid, and returns the sum so far.
template <class Word>
__device__ Word add_early(Word *counter, Word part) {
  return (atomic_add(counter, part) + part) % one_caller<Word>;
}

// One thread of every block adds its `share` to `counter`, which is zero before and after.
// The atomic that adds a share also says whether it was the last, of fewer than 4096 blocks.
template <class Word>
__device__ GridSum<Word> add_across_grid(Word *counter, Word share) {
  const Word mine = one_caller<Word> + share;
  const Word sum = atomic_add(counter, mine) + mine;
  const bool complete = sum / one_caller<Word> == gridDim.x;
  if (complete) *counter = 0;
  return {sum % one_caller<Word>, complete};
}

}  // namespace cudalabs
