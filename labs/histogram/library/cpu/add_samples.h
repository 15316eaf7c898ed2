// One thread's work on the CPU: adds a range of the samples to an array of sums.
//
// It works on a batch of 256 samples at a time. It converts them to a wider type, finds their bins,
// and then adds them. Each step is a short loop, so that the compiler can vectorize the first two.
// One dimension of IDs needs no conversion or binning, and is added directly.
#pragma once

#include "common/cpu/parts.h"
#include "common/cpu/simd.h"
#include "histogram/library/binning/scale.h"

namespace cudalabs::histogram {

constexpr size_t batch_size = 256, piece_size = 2048;

inline void operator+=(Rejected &total, Rejected more) {
  total.out_of_range += more.out_of_range;
  total.not_a_number += more.not_a_number;
}

// Returns the numbers as `Wide`. They are copied to `buffer` only if they must be.
template <class Wide>
const Wide *widened(const View &view, IndexRange range, Wide *buffer) {
  alignas(uint64_t) std::byte gathered[piece_size * sizeof(uint64_t)];
  const void *first = view.side_by_side(range.begin, range.size(), gathered);
  return with_numbers({view.type, first}, [&]<class T>(const T *array) -> const Wide * {
    // The hardware prefetcher pauses while a batch is added, so prefetch a later batch here.
    for (size_t i = 0; i < batch_size; i += 64 / sizeof(T))
      __builtin_prefetch(array + 2 * batch_size + i);
    if constexpr (std::is_same_v<T, Wide>) {
      if (first != gathered) return array;
    }
    if constexpr (widens_to<T, Wide>) std::copy_n(array, range.size(), buffer);
    return buffer;
  });
}

// Returns the greatest of the bins.
inline uint32_t find_bins(const Scale &scale, const View &view, IndexRange range,
                          uint32_t *__restrict bins) {
  uint32_t result = 0;
  scale.with_rule([&]<class Key>(Key, const auto &rule) {
    result = vectorized([&] {
      Key buffer[batch_size];
      const Key *keys = widened(view, range, buffer);
      const auto own = rule;  // A copy stays in registers.
      const size_t size = range.size();
      const auto greatest_in = [&](size_t begin, size_t end) {
        uint32_t most = 0;
        for (size_t i = begin; i < end; ++i) most = std::max(most, bins[i]);
        return most;
      };
      uint32_t greatest = 0;
      for (size_t i = 0; i < size; ++i) greatest = std::max(greatest, bins[i] = own.guess(keys[i]));
      if (greatest != unsure) return greatest;
      // Few guesses are unsure, so they are looked for a vector at a time.
      constexpr size_t width = 16;
      for (size_t first = 0; first < size; first += width) {
        if (first + width <= size && greatest_in(first, first + width) != unsure) continue;
        for (size_t i = first; i < std::min(first + width, size); ++i) {
          if (bins[i] == unsure) bins[i] = own.bin(keys[i]);
        }
      }
      return greatest_in(0, size);
    });
  });
  return result;
}

// Returns whether every sample is in a bin, and adds those that are not to `rejected`.
inline bool find_slots(const Scales &scales, const Views &views, IndexRange range,
                       uint32_t *__restrict slots, Rejected &rejected) {
  const auto all_fit = [&](uint32_t side, uint32_t *bins) {
    return find_bins(scales.of[side], views.of[side], range, bins) < scales.of[side].bins;
  };
  uint32_t rows[batch_size];
  bool are_all_bins = all_fit(0, slots);
  if (scales.count == 2) are_all_bins &= all_fit(1, rows);
  vectorized([&] {
    const size_t pairs = scales.count == 2 ? range.size() : 0;
    if (are_all_bins) {
      const uint32_t columns = scales.of[0].bins;
      for (size_t i = 0; i < pairs; ++i) slots[i] += rows[i] * columns;
      return;
    }
#pragma omp simd
    for (size_t i = 0; i < pairs; ++i) slots[i] = scales.joint_slot(rows[i], slots[i]);
    uint32_t out_of_range = 0, not_a_number = 0;
    for (size_t i = 0; i < range.size(); ++i) {
      out_of_range += slots[i] == scales.bins;
      not_a_number += slots[i] > scales.bins;
    }
    rejected += Rejected{out_of_range, not_a_number};
  });
  return are_all_bins;
}

// A count that stops at 255.
struct SaturatingCount {
  uint8_t count;

  void operator+=(uint64_t more) { count = std::min<uint64_t>(count + more, UINT8_MAX); }
};

// `Sum` is unsigned, double or a SaturatingCount. Without weights, each sample weighs 1.
template <class Sum>
class SampleAdder {
 public:
  SampleAdder(const Job &job, const Scales &scales, Sum *sums)
      : job_(job), views_(job.views), scales_(scales), sums_(sums) {}

  // Adds these samples of each of these series.
  void add(IndexRange series, IndexRange samples) {
    const size_t length = job_.series_length();
    if (samples.size() == length && length < batch_size)
      return add_in_batches({series.begin * length, series.end * length});
    // Several series take turns, so that interleaved ones find their samples in the cache.
    series.in_pieces(16, [&](IndexRange group) {
      samples.in_pieces(piece_size, [&](IndexRange piece) {
        for (size_t one = group.begin; one < group.end; ++one) {
          const IndexRange range{one * length + piece.begin, one * length + piece.end};
          has_plain_ids() ? add_ids(range, sums_ + one * scales_.bins) : add_in_batches(range);
        }
      });
    });
  }

  Rejected rejected{};

 private:
  static constexpr bool may_have_weights = sizeof(Sum) == sizeof(uint64_t);
  using Weight = std::conditional_t<may_have_weights, Sum, uint64_t>;

  // Calls `work` with a function that gives the weight of the range's sample number i.
  void with_weights(IndexRange range, const auto &work) const {
    if constexpr (may_have_weights) {
      if (job_.weights) {
        Weight buffer[piece_size];
        const Weight *weights = vectorized([&] { return widened(views_.weights, range, buffer); });
        return work([weights](size_t i) { return weights[i]; });
      }
    }
    work([](size_t) { return 1; });
  }

  // The range runs through one series after another.
  void add_in_batches(IndexRange range) {
    const size_t length = job_.series_length();
    const uint32_t bins = scales_.bins;
    if (range.size() == 0) return;
    Sum *sums = sums_ + range.begin / length * bins, in_no_bin{};
    size_t left_in_series = length - range.begin % length;
    range.in_pieces(batch_size, [&](IndexRange batch) {
      uint32_t slots[batch_size];
      const bool are_all_bins = find_slots(scales_, views_, batch, slots, rejected);
      with_weights(batch, [&](auto weight_of) {
        for (size_t i = 0; i < batch.size();) {
          const size_t end = std::min(batch.size(), i + left_in_series);
          left_in_series -= end - i;
          if (are_all_bins) {
#pragma GCC unroll 4
            for (; i < end; ++i) sums[slots[i]] += weight_of(i);
          }
          for (; i < end; ++i) *(slots[i] < bins ? sums + slots[i] : &in_no_bin) += weight_of(i);
          if (left_in_series == 0) left_in_series = length, sums += bins;
        }
      });
    });
  }

  bool has_plain_ids() const { return !job_.rows && job_.columns.spacing == Spacing::ids; }

  // An ID is the index of its bin.
  template <class Id>
  static uint64_t add_each_id(const Id *ids, size_t count, auto weight_of, uint32_t bins,
                              Sum *sums) {
    uint64_t out_of_range = 0;
    const auto add_one = [&](size_t i) {
      if (static_cast<uint64_t>(ids[i]) < bins) [[likely]] {
        sums[ids[i]] += weight_of(i);
      } else {
        ++out_of_range;
      }
    };
    // This many bins do not fit in the nearer caches, so their sums are prefetched.
    constexpr size_t many_bins = 1 << 16, ahead = 32;
    size_t i = 0;
    for (; bins >= many_bins && i + ahead < count; ++i) {
      __builtin_prefetch(sums + std::min<uint64_t>(ids[i + ahead], bins));
      add_one(i);
    }
#pragma GCC unroll 4
    for (; i < count; ++i) add_one(i);
    return out_of_range;
  }

  void add_ids(IndexRange range, Sum *sums) {
    const View &view = views_.of[0];
    alignas(uint64_t) std::byte gathered[piece_size * sizeof(uint64_t)];
    const TypedPointer ids(view.type, view.side_by_side(range.begin, range.size(), gathered));
    with_weights(range, [&](auto weight_of) {
      with_numbers(ids, [&]<class Id>(const Id *first) {
        if constexpr (std::is_integral_v<Id>)
          rejected.out_of_range += add_each_id(first, range.size(), weight_of, scales_.bins, sums);
      });
    });
  }

  const Job &job_;
  const Views &views_;
  const Scales &scales_;
  Sum *sums_;
};

}  // namespace cudalabs::histogram
