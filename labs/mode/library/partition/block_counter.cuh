// How one block finds the mode of any number of values, with a table that holds only thousands. It
// takes the first of three ways that works, and may be told to start with the second.
//
// 1. It counts them all in the table.
// 2. It sieves them, and counts only those that may occur twice. That suits values like hashes.
// 3. It splits them into parts by their hash, in global memory, and counts one part at a time. The
//    parts are meant to fill half the table. One that still overflows is counted by ranges of
//    values, which are halved until they fit.
#pragma once

#include <limits>

#include "mode/library/block_table.cuh"

namespace cudalabs::mode {

// The words after the table: the sieve's second filter, or the ends of the parts.
constexpr unsigned extra_word_bits = 12, extra_words = 1 << extra_word_bits;
static_assert(Thresholds().most_parts <= extra_words);

// What the host decides, for blocks that each count about `size` values at a time.
template <class Key>
struct CounterPlan {
  CounterPlan(size_t size, const Thresholds &thresholds)
      : entries(std::min<size_t>(round_up(2 * size + 32, 4), most_entries(thresholds))),
        parts(std::clamp<size_t>(ceil_div(size, entries / 2), 1, thresholds.most_parts)),
        may_sieve(size <= 16 * size_t{entries}) {}

  static uint32_t most_entries(const Thresholds &thresholds = {}) {
    return std::min(BlockTable<Key>::most_entries(extra_words * sizeof(uint32_t)),
                    thresholds.table_entries);
  }
  size_t shared_bytes() const {
    return BlockTable<Key>::bytes(entries) +
           (most_probes == UINT32_MAX ? 0 : extra_words * sizeof(uint32_t));
  }
  static size_t most_shared_bytes() { return CounterPlan(UINT32_MAX, {}).shared_bytes(); }

  uint32_t entries, parts;
  bool may_sieve, repeats_much = false;
  uint32_t most_probes = 24;  // Then the table is taken to be full.
};

// The whole block must make every call. In each, `values(visit)` must pass every value to `visit`
// in a Batch of one of the threads.
template <class Key>
class BlockCounter {
  using Value = std::make_signed_t<Key>;

 public:
  __device__ BlockCounter(const CounterPlan<Key> &plan, uint32_t seed, bool sieves_first = false)
      : table(plan.entries, plan.most_probes, seed),
        parts_(plan.parts),
        multiplier_(scrambled(~seed) | 1),
        may_sieve_(plan.may_sieve),
        repeats_much_(plan.repeats_much),
        sieves_first_(sieves_first) {
    __syncthreads();
  }

  // Returns whether all the values found room.
  template <class Values>
  __device__ bool fill(const Values &values, bool repeats_much) const {
    bool all_fit = true;
    values([&](const auto &batch) { all_fit = all_fit && table.add(batch, repeats_much) == 0; });
    return __syncthreads_and(all_fit) != 0;
  }

  __device__ void clear() const {
    __syncthreads();
    table.clear();
    __syncthreads();
  }

  // Shows the mode to one thread's `best`. `spare_for(size)` must return global memory for that
  // many values. One thread calls it.
  template <bool MayOverflow = true, class Values, class SpareFor>
  __device__ void count(const Values &values, const SpareFor &spare_for, BestValue<Value> &best) {
    // If no value repeats, the least is the mode. So nothing else needs to look at the single ones.
    const auto noting_least = [&](const auto &visit) {
      Value least = std::numeric_limits<Value>::max();
      uint32_t any = 0;
      values([&]<unsigned Size>(const Batch<Key, Size> &batch) {
#pragma unroll
        for (unsigned i = 0; i < Size; ++i) {
          if (batch.has(i)) least = min(least, static_cast<Value>(batch.values[i]));
        }
        any |= batch.wanted;
        visit(batch);
      });
      best.consider(least, any != 0 ? 1 : 0);
    };
    if constexpr (MayOverflow) {
      count_somehow(noting_least, values, spare_for, best);
    } else {
      try_to_count(noting_least, best);
    }
  }

  const BlockTable<Key> table;

 private:
  // The first two arguments give the same values.
  template <class Values, class ValuesAgain, class SpareFor>
  __device__ void count_somehow(const Values &noting_least, const ValuesAgain &values,
                                const SpareFor &spare_for, BestValue<Value> &best) {
    // A way that has failed is likely to fail on the next values too.
#pragma unroll 1
    for (; failures_ < 2; ++failures_) {
      const bool sieves = sieves_first_ == (failures_ == 0);
      if (sieves ? may_sieve_ && try_to_count(sieved(noting_least, values), best)
                 : try_to_count(noting_least, best, repeats_much_))
        return;
    }
    const Key *spare = split(noting_least, values, spare_for);
    for (uint32_t part = 0, begin = 0; part < parts_; begin = table.end()[part++]) {
      const uint32_t size = table.end()[part] - begin;
      count_by_ranges(spare + begin, size, part + 1 < parts_ ? table.end()[part + 1] - begin : size,
                      best);
    }
    __syncthreads();
  }

  template <class Values, class Visit>
  __device__ static void one_by_one(const Values &values, const Visit &visit) {
    values([&]<unsigned Size>(const Batch<Key, Size> &batch) {
#pragma unroll
      for (unsigned i = 0; i < Size; ++i) {
        if (batch.has(i)) visit(batch.values[i]);
      }
    });
  }

  template <class Values>
  __device__ bool try_to_count(const Values &values, BestValue<Value> &best,
                               bool repeats_much = false) const {
    const bool all_fit = fill(values, repeats_much);
    if (all_fit) table.show_repeated(best);
    clear();
    return all_fit;
  }

  // The sieve is two Bloom filters. The table's memory serves as the first, in which each value
  // sets two bits. One that finds them set already sets them in the second too. This returns the
  // values that are in the second: all that repeat, and a few others. Both arguments give the same
  // values.
  template <class Values, class ValuesAgain>
  __device__ auto sieved(const Values &values, const ValuesAgain &again) const {
    uint32_t *seen = table.begin(), *twice = table.end();
    const auto bits_of = [](uint32_t hash) { return 1U << hash % 32 | 1U << hash / 32 % 32; };
    for (uint32_t i = threadIdx.x; i < extra_words; i += blockDim.x) twice[i] = 0;
    __syncthreads();
    one_by_one(values, [&](Key value) {
      const uint32_t hash = scrambled(value, multiplier_), bits = bits_of(hash);
      if ((atomicOr(&seen[__umulhi(hash, twice - seen)], bits) & bits) == bits)
        atomicOr(&twice[hash >> (32 - extra_word_bits)], bits);
    });
    clear();
    return [=, this, &again](const auto &visit) {
      again([&]<unsigned Size>(Batch<Key, Size> batch) {
#pragma unroll
        for (unsigned i = 0; i < Size; ++i) {
          const uint32_t hash = scrambled(batch.values[i], multiplier_);
          if ((~twice[hash >> (32 - extra_word_bits)] & bits_of(hash)) != 0)
            batch.wanted &= ~(1U << i);
        }
        visit(batch);
      });
    };
  }

  // A counting sort by part. Returns where the parts lie, and leaves their ends after the table.
  template <class Values, class ValuesAgain, class SpareFor>
  __device__ const Key *split(const Values &values, const ValuesAgain &again,
                              const SpareFor &spare_for) const {
    __shared__ Key *spare;
    uint32_t *ends = table.end();
    const auto cursor_of = [&](Key value) {
      return &ends[__umulhi(scrambled(value, multiplier_), parts_)];
    };
    for (uint32_t part = threadIdx.x; part < parts_; part += blockDim.x) ends[part] = 0;
    __syncthreads();
    one_by_one(values, [&](Key value) { atomicAdd(cursor_of(value), 1); });
    __syncthreads();
    const uint32_t size = scan_in_block(ends, parts_);
    if (threadIdx.x == 0) spare = spare_for(size);
    __syncthreads();
    Key *to = spare;
    one_by_one(again, [&](Key value) { to[atomicAdd(cursor_of(value), 1)] = value; });
    __syncthreads();
    return to;
  }

  // It also prefetches the values after `size`, up to `reach`.
  __device__ void count_by_ranges(const Key *values, uint32_t size, uint32_t reach,
                                  BestValue<Value> &best) const {
    constexpr unsigned in_flight = 8, line = 128 / sizeof(Key);
    if (const size_t ahead = size_t{size} + threadIdx.x * line; ahead < reach)
      prefetch_to_l2(values + ahead);
    Key low = 0, span = ~Key{0};
    const auto in_range = [&](const auto &visit) {
      for (size_t first = threadIdx.x; first < size; first += in_flight * blockDim.x) {
        Batch<Key, in_flight> batch{};
#pragma unroll
        for (unsigned i = 0; i < in_flight; ++i)
          batch.values[i] = values[min(first + i * blockDim.x, size_t{size} - 1)];
#pragma unroll
        for (unsigned i = 0; i < in_flight; ++i)
          batch.wanted |=
              first + i * blockDim.x < size && batch.values[i] - low <= span ? 1U << i : 0;
        visit(batch);
      }
    };
    do {
      while (!try_to_count(in_range, best)) span /= 2;
      low += span + 1;
      span = (low & -low) - 1;  // The longest aligned range that starts here.
    } while (low != 0);
  }

  uint32_t parts_, multiplier_, failures_ = 0;
  bool may_sieve_, repeats_much_, sieves_first_;
};

}  // namespace cudalabs::mode
