// Counting one group's values in shared memory. There is time for about a dozen instructions a
// value.
#pragma once

#include "common/gpu/tiling.cuh"
#include "mode/library/groups.cuh"

namespace cudalabs::mode {

constexpr unsigned group_threads = 1024;

// Two 16-bit counters to a word. Bits 16 to 30 of a value pick the word, and its sign the half.
struct PairTable {
  static constexpr unsigned pairs = group_count / 2;
  static constexpr int bytes = pairs * sizeof(uint32_t);

  __device__ static uint32_t &word(uint32_t pair) {
    extern __shared__ uint4 memory[];
    return reinterpret_cast<uint32_t *>(memory)[pair];
  }
  __device__ static uint32_t &word_of(uint32_t value) { return word((value >> half_bits) % pairs); }

  __device__ static void clear() {
    auto *quads = reinterpret_cast<uint4 *>(&word(0));
#pragma unroll
    for (unsigned i = 0; i < pairs / 4; i += group_threads) quads[i + threadIdx.x] = uint4{};
  }

  // Returns the count in the high half, and in the low half what a Score has of the value's high
  // bits. A value of another group adds nothing: that is cheaper than a branch around it.
  __device__ static uint32_t add(uint32_t value, uint32_t group) {
    const unsigned shift = value >> 31 << 4;
    const uint32_t one = (value % group_count == group ? 1 : 0) << shift;
    const uint32_t count = (atomicAdd(&word_of(value), one) + one) >> shift;
    return __byte_perm(value ^ INT32_MAX, count, 0x5432);
  }
};

// The aligned vectors that hold a run of sorted values, and a few of their neighbours at each end.
// Making one starts the loads of a thread's first two.
class Stretch {
 public:
  __device__ Stretch(const uint32_t *sorted, uint32_t begin, uint32_t end)
      : mine_(reinterpret_cast<const uint4 *>(sorted) + begin / 4 + threadIdx.x),
        vectors_(begin == end ? 0 : (end - 1) / 4 - begin / 4 + 1) {
    load(0, first_);
  }

  __device__ bool is_empty() const { return vectors_ == 0; }
  __device__ bool is_in_registers() const { return vectors_ <= batch; }

  template <class Visit>
  __device__ void for_each_in_registers(Visit visit) const {
    for_each_in(0, first_, visit);
  }

  template <class Visit>
  __device__ void for_each(Visit visit) const {
    for_each_in(0, first_, visit);
    for (uint32_t done = batch; done < vectors_; done += 2 * batch) {
      uint4 one[loads], other[loads];
      load(done, one);
      load(done + batch, other);
      for_each_in(done, one, visit);
      for_each_in(done + batch, other, visit);
    }
  }

 private:
  static constexpr unsigned loads = 2;
  static constexpr unsigned batch = loads * group_threads;

  __device__ bool has(uint32_t offset) const { return offset + threadIdx.x < vectors_; }

  __device__ void load(uint32_t done, uint4 (&vectors)[loads]) const {
#pragma unroll
    for (unsigned i = 0; i < loads; ++i) {
      const uint32_t offset = done + i * group_threads;
      vectors[i] = has(offset) ? __ldg(mine_ + offset) : uint4{};
    }
  }

  template <class Visit>
  __device__ void for_each_in(uint32_t done, const uint4 (&vectors)[loads], Visit visit) const {
#pragma unroll
    for (unsigned i = 0; i < loads; ++i) {
      if (has(done + i * group_threads)) for_each_element<uint32_t>(vectors[i], visit);
    }
  }

  const uint4 *mine_;
  uint32_t vectors_;
  uint4 first_[loads];
};

}  // namespace cudalabs::mode
