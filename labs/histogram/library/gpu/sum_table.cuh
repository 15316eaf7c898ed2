// A block's sums in shared memory. A sum is a uint32_t for counts, and a uint64_t or a double for
// weights.
#pragma once

#include <bit>

#include "common/gpu/counting/shared_table.cuh"

namespace cudalabs::histogram {

__device__ inline void add_atomically(double *sum, double value) { atomicAdd(sum, value); }
__device__ inline void add_atomically(uint32_t *sum, uint32_t value) { atomic_add(sum, value); }
__device__ inline void add_atomically(uint64_t *sum, uint64_t value) { atomic_add(sum, value); }

// If all the bins fit in shared memory, the table holds as many copies of them as are useful. A
// 64-bit atomic on shared memory is a compare-and-swap loop, so threads that contend for a sum or
// for a bank lose much time.
//
// If the bins do not fit, the table is a cache in front of global memory. Bins that are `entries`
// apart share an entry. It belongs to the first of them that asks for it. That is likely to be a
// frequent bin, on which global atomics would take turns. If the bins miss shared memory by little,
// most have an entry. Series with far more bins than samples get a cache with no entries.
template <class Sum>
class SumTable {
 public:
  using Total = std::conditional_t<std::is_integral_v<Sum>, uint64_t, double>;

  // The bytes of `room` that the table needs. The tables of edges can have only what is left.
  static size_t least_bytes(uint32_t bins, size_t room) {
    return bins * sizeof(Sum) <= room ? bins * sizeof(Sum) : 2048 * entry_bytes;
  }

  // The table is for `series` histograms, each of which `team` threads add to. A cache is for one,
  // unless it has no `room`.
  SumTable(Total *totals, uint32_t bins, uint32_t series, uint32_t team, size_t room)
      : totals_(totals), bins_(bins), entries_(bins * series) {
    if (size_t{bins} * series * sizeof(Sum) <= room) {
      copies_ =
          std::clamp<size_t>(std::bit_floor(std::min(room, useful_bytes) / sizeof(Sum) / entries_),
                             1, std::min<size_t>(most_copies, std::bit_ceil(team)));
    } else {
      entries_ = room / entry_bytes;
      reciprocal_ = UINT32_MAX / std::max(entries_, 1U);
    }
  }

  __host__ __device__ size_t bytes() const {
    return round_up(entries_ * (copies_ == 0 ? entry_bytes : copies_ * sizeof(Sum)), sizeof(uint4));
  }
  __device__ uint32_t bins() const { return bins_; }

  // The remaining functions run in a block. `memory` is `bytes()` bytes of shared memory, which
  // must be zero before the first `add`. This thread adds to the table's histogram number `series`.
  __device__ void lay_out(void *memory, uint32_t series) {
    sums_ = static_cast<Sum *>(memory);
    own_copy_ = sums_ + series * bins_ * copies_ + (threadIdx.x & (copies_ - 1));
  }

  // The table's first histogram is that of series number `first`, and this thread's is `own`.
  __device__ void move_to(size_t first, size_t own) {
    first_total_ = (entries_ == 0 ? own : first) * bins_;
  }

  // Adds each value to its slot. Slots that are not bins are ignored.
  template <size_t Count>
  __device__ void add(const uint32_t (&slots)[Count], const Sum (&values)[Count]) const {
    // With sorted or constant samples, all threads would contend for one sum. So if a thread's
    // slots are all the same, it adds up its values first, and makes one atomic.
    uint32_t differences = 0;
#pragma unroll
    for (const uint32_t slot : slots) differences |= slot ^ slots[0];
    if (differences == 0 && slots[0] < bins_) {
      Sum sum = 0;
#pragma unroll
      for (const Sum value : values) sum += value;
      return copies_ != 0 ? add_to_copy(slots[0], sum) : add_through_cache(slots[0], sum);
    }
    const auto add_each = [&](const auto &add_one) {
#pragma unroll
      for (size_t i = 0; i < Count; ++i) {
        if (slots[i] < bins_) add_one(slots[i], values[i]);
      }
    };
    if (copies_ != 0) return add_each([&](uint32_t bin, Sum value) { add_to_copy(bin, value); });
    add_each([&](uint32_t bin, Sum value) { add_through_cache(bin, value); });
  }

  // Adds the table to the totals in global memory. The block must pass a barrier first.
  __device__ void finish() const {
    if (copies_ == 0) {
      for (uint32_t entry = threadIdx.x; entry < entries_; entry += blockDim.x)
        add_to_total((tags()[entry] - 1) * entries_ + entry, sums_[entry]);
      return;
    }
    const uint32_t group = min(copies_, warp_size);
    for (uint32_t i = threadIdx.x; i * group < entries_ * copies_; i += blockDim.x)
      add_to_total(i * group / copies_, sum_of_copies(sums_, i, group));
  }

 private:
  using Tag = uint16_t;
  static constexpr size_t entry_bytes = sizeof(Sum) + sizeof(Tag);
  static constexpr size_t useful_bytes = sizeof(Sum) == 4 ? 64 << 10 : 128 << 10;
  static constexpr size_t most_copies = sizeof(Sum) == 4 ? warp_size : 1024;

  // For each entry of the cache: one plus its bin divided by `entries_`, or zero if it is free.
  __device__ Tag *tags() const { return reinterpret_cast<Tag *>(sums_ + entries_); }

  __device__ void add_to_copy(uint32_t bin, Sum value) const {
    add_atomically(&own_copy_[bin * copies_], value);
  }

  __device__ void add_through_cache(uint32_t bin, Sum value) const {
    if (entries_ == 0) return add_to_total(bin, value);
    uint32_t lap = __umulhi(bin, reciprocal_), entry = bin - lap * entries_;
    if (entry >= entries_) ++lap, entry -= entries_;
    Tag tag = load_relaxed_shared(&tags()[entry]);
    if (tag == 0) tag = atomicCAS(&tags()[entry], 0, lap + 1);
    if (tag == 0 || tag == lap + 1) return add_atomically(&sums_[entry], value);
    add_to_total(bin, value);
  }

  __device__ void add_to_total(uint32_t bin, Total value) const {
    if (value != 0) add_atomically(&totals_[first_total_ + bin], value);
  }

  Total *totals_;
  size_t first_total_ = 0;
  uint32_t bins_, entries_;
  uint32_t copies_ = 0, reciprocal_ = 0;  // Zero copies means that the table is a cache.
  Sum *sums_ = nullptr, *own_copy_ = nullptr;
};

}  // namespace cudalabs::histogram
