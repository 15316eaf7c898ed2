// Privatization for more counters than shared memory can hold. A block has a small hash table of
// counters. Each entry belongs to the first key that asks for it, which is most likely a frequent
// key. The caller counts the other keys in global memory.
#pragma once

#include "common/gpu/launch.cuh"

namespace cudalabs {

class ClaimedCounters {
 public:
  static constexpr unsigned counter_bits = 10, counters = 1 << counter_bits;
  static constexpr size_t shared_bytes = 2 * counters * sizeof(uint32_t);

  __device__ explicit ClaimedCounters(uint32_t *shared)
      : owners_(shared), counts_(shared + counters) {}

  // The whole block must call this.
  __device__ void clear() const {
    for (unsigned i = threadIdx.x; i < counters; i += blockDim.x) {
      owners_[i] = nobody;
      counts_[i] = 0;
    }
    __syncthreads();
  }

  // Returns false, and adds nothing, if the entry belongs to another key.
  __device__ bool try_to_add(uint32_t key, uint32_t count) const {
    const uint32_t entry = key * 0x9e3779b1 >> (32 - counter_bits);  // Spreads out strided keys.
    uint32_t owner = load_relaxed_shared(&owners_[entry]);
    if (owner == nobody) owner = atomicCAS(&owners_[entry], nobody, key);
    const bool is_mine = owner == key || owner == nobody;
    if (is_mine) atomicAdd(&counts_[entry], count);
    return is_mine;
  }

  // Calls `add` with each key and its count. The whole block must call this.
  template <class Add>
  __device__ void flush(const Add &add) const {
    __syncthreads();
    for (unsigned i = threadIdx.x; i < counters; i += blockDim.x) {
      if (counts_[i] != 0) add(owners_[i], counts_[i]);
    }
  }

 private:
  static constexpr uint32_t nobody = UINT32_MAX;

  uint32_t *owners_, *counts_;
};

}  // namespace cudalabs
