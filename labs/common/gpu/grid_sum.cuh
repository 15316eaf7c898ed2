// Sums one value from every block, in a single atomic and with no second launch.
#pragma once

#include <cuda/atomic>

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

  const cuda::atomic_ref<Word, cuda::thread_scope_device> shared_counter(*counter);
  const Word mine = one_caller + share;
  const Word sum = shared_counter.fetch_add(mine, cuda::memory_order_relaxed) + mine;
  const bool complete = sum / one_caller == gridDim.x;
  if (complete) shared_counter.store(0, cuda::memory_order_relaxed);
  return {sum % one_caller, complete};
}

}  // namespace cudalabs
