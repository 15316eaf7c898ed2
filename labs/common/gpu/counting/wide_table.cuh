// A block's counters while they are few: 32 bits each, in as many copies as are quick to clear and
// to sum, as in opt_2dhisto.cu.
#pragma once

#include <bit>

#include "common/gpu/counting/tally.cuh"

namespace cudalabs {

class WideTable {
 public:
  static uint32_t words(uint32_t slots) { return slots * copies_of(slots); }
  explicit WideTable(const Tally &tally) : copies_(copies_of(tally.slots())) {}

  // The rest is for a block, with `words` of zeros in its shared memory.
  __device__ void lay_out(uint32_t *memory) { counters_ = memory; }

  __device__ void add(uint32_t slot) const {
    atomicAdd(&counters_[slot * copies_ + (threadIdx.x & (copies_ - 1))], 1);
  }

  template <class Share, class Binner>
  __device__ void add_tile(const Share &share, const Binner &binner) const {
    share.for_each([&](auto... sample) { add(binner(sample...)); });
  }

  __device__ uint32_t count(uint32_t slot) const {
    uint32_t sum = 0;
#pragma unroll 8
    for (unsigned i = 0; i < copies_; ++i)
      sum += counters_[slot * copies_ + ((slot + i) & (copies_ - 1))];
    return sum;
  }

 private:
  static uint32_t copies_of(uint32_t slots) {
    return std::clamp(std::bit_floor(12'000 / slots), 1U, warp_size);
  }

  uint32_t copies_;
  uint32_t *counters_ = nullptr;
};

}  // namespace cudalabs
