// Counting one group's values in shared memory. There is time for about a dozen instructions a
// value.
#pragma once

#include "mode/library/groups.cuh"

namespace cudalabs::mode {

constexpr unsigned group_threads = 1024;

// Two 16-bit counters to a word. A value's high bits pick the word, and its sign the half.
struct PairTable {
  static constexpr unsigned pairs = group_count / 2;
  static constexpr int bytes = pairs * sizeof(uint32_t);

  __device__ static uint32_t &word(uint32_t pair) {
    extern __shared__ uint4 memory[];
    return reinterpret_cast<uint32_t *>(memory)[pair];
  }
  __device__ static uint32_t &word_of(uint32_t high) { return word(high % pairs); }

  __device__ static void clear() {
    auto *quads = reinterpret_cast<uint4 *>(&word(0));
#pragma unroll
    for (unsigned i = 0; i < pairs / 4; i += group_threads) quads[i + threadIdx.x] = uint4{};
  }

  // Returns the count in the high half, and in the low half what a Score has of the value's high
  // bits. A value of another group adds nothing: that is cheaper than a branch around it.
  __device__ static uint32_t add(uint32_t high, bool is_in_group) {
    const unsigned shift = high / pairs * 16;
    const uint32_t one = (is_in_group ? 1 : 0) << shift;
    const uint32_t count = (atomicAdd(&word_of(high), one) + one) >> shift;
    return __byte_perm(high ^ INT16_MAX, is_in_group ? count : 0, 0x5410);
  }
};

// The aligned vectors that hold a run of sorted values, and a few of their neighbours at each end.
// Making one starts the loads of a thread's first two. A visit gets a value's high half, and
// whether it is of the run.
class Stretch {
 public:
  __device__ Stretch(const uint16_t *sorted, uint32_t begin, uint32_t end)
      : mine_(reinterpret_cast<const uint2 *>(sorted) + begin / 4 + threadIdx.x),
        vectors_(begin == end ? 0 : (end - 1) / 4 - begin / 4 + 1),
        offset_(4 * threadIdx.x - begin % 4),
        length_(end - begin) {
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
      uint2 one[loads], other[loads];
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

  __device__ void load(uint32_t done, uint2 (&vectors)[loads]) const {
#pragma unroll
    for (unsigned i = 0; i < loads; ++i) {
      const uint32_t offset = done + i * group_threads;
      vectors[i] = has(offset) ? __ldg(mine_ + offset) : uint2{};
    }
  }

  template <class Visit>
  __device__ void for_each_in(uint32_t done, const uint2 (&vectors)[loads], Visit visit) const {
#pragma unroll
    for (unsigned i = 0; i < loads; ++i) {
      if (!has(done + i * group_threads)) continue;
      const uint32_t first = offset_ + 4 * (done + i * group_threads);
      visit(vectors[i].x & 0xffff, first < length_);
      visit(vectors[i].x >> 16, first + 1 < length_);
      visit(vectors[i].y & 0xffff, first + 2 < length_);
      visit(vectors[i].y >> 16, first + 3 < length_);
    }
  }

  const uint2 *mine_;
  uint32_t vectors_;
  uint32_t offset_;  // In the run, of this thread's first value. Before the run, it has wrapped.
  uint32_t length_;
  uint2 first_[loads];
};

}  // namespace cudalabs::mode
