// Sums one value from every block, in a single atomic and with no second launch.
#pragma once

#include "common/gpu/launch.cuh"

namespace cudalabs {

template <class Word>
struct GridSum {
  Word value;
  bool complete;  // True for exactly one caller: the last.
};

// One thread of every block adds its `share` to `counter`, which is zero before and after.
//
// The counter's top 12 bits count the callers, so the atomic that adds a share also says whether it
// was the last. The grid has fewer than 4096 blocks, and the sum fits the remaining bits.
template <class Word>
__device__ GridSum<Word> add_across_grid(Word *counter, Word share) {
  constexpr Word one_caller = Word{1} << (8 * sizeof(Word) - 12);

  const Word mine = one_caller + share;
  const Word sum = atomic_add(counter, mine) + mine;
  const bool complete = sum / one_caller == gridDim.x;
  if (complete) *counter = 0;
  return {sum % one_caller, complete};
}

}  // namespace cudalabs
