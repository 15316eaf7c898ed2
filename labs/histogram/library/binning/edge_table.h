// Finds a sample's bin among edges that the caller gives, usually without a binary search.
//
// The range is divided into cells, several for each bin. Arithmetic gives a sample's cell, and a
// table says how many edges lie before that cell. The sample is then compared only with the edges
// inside its cell. Rounding may change which cell a number gets. The result is exact anyway, as
// long as a greater number never gets an earlier cell.
#pragma once

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <span>
#include <utility>

#include "common/arithmetic.h"
#include "common/numbers/number_types.h"
#include "histogram/library/binning/real_axis.h"

namespace cudalabs::histogram {

// Returns the index of the first edge that is not greater than the one before it. A NaN always
// fails this test.
template <class T>
std::optional<size_t> first_not_rising(std::span<const T> edges) {
  for (size_t i = 1; i < edges.size(); ++i) {
    if (!(edges[i] > edges[i - 1])) return i;
  }
  return std::nullopt;
}

// Converts the edges to `Key`, the type that the samples are compared in. That is float, double,
// int64_t or uint64_t.
template <class Key>
struct GivenEdges {
  TypedPointer edges;
  uint32_t bins;
  const RealAxis<double> *even;  // If not null, the edges come from this instead.

  struct Start {
    Key key = std::numeric_limits<Key>::max();
    bool exists = false;
  };

  // A bin's start is the least Key that falls in that bin or in a later one. start(bins) is the
  // least Key beyond the last edge. A start does not exist if no Key is that large.
  HOST_DEVICE Start start(uint32_t bin) const {
    if (bin > bins) return {};
    if constexpr (std::is_floating_point_v<Key>) {
      if (even != nullptr) return real_start(even->edge(bin), bin == bins);
    }
    return with_numbers(edges, [&]<class T>(const T *edge) {
      if constexpr (std::is_floating_point_v<Key>) return real_start(edge[bin], bin == bins);
      if constexpr (std::is_integral_v<Key> && std::is_integral_v<T>)
        return integer_start(edge[bin], bin == bins);
      return Start();
    });
  }

 private:
  using Limits = std::numeric_limits<Key>;

  HOST_DEVICE static Start real_start(double edge, bool is_last) {
    const auto nearest = static_cast<Key>(edge);
    if (is_last ? nearest > edge : nearest >= edge) return {nearest, true};
    if (nearest == Limits::infinity()) return {};
    return {std::nextafter(nearest, Limits::infinity()), true};
  }

  template <class T>
  HOST_DEVICE static Start integer_start(T edge, bool is_last) {
    if (std::cmp_less(edge, Limits::min())) return {Limits::min(), true};
    if (std::cmp_greater(edge, Limits::max() - is_last)) return {};
    return {static_cast<Key>(edge) + is_last, true};
  }
};

// The number of cells. It is kept small for the sake of shared memory. It is at most 2^24, so that
// a float can hold the index of every cell.
constexpr uint32_t cells_for(uint32_t bins) {
  return std::min(8 * bins + 256, std::clamp(2 * bins, 1U << 13, 1U << 24));
}

// Maps a key to its cell. With four bins or more, the cells span only the inner edges, because the
// outer two are often far away.
//
// The cells either have equal widths, or grow as the gaps between floats do. The constructor
// chooses whichever puts the middle edge nearer to the middle cell.
template <class Key>
class Cells {
 public:
  HOST_DEVICE explicit Cells(const GivenEdges<Key> &given) : last_(cells_for(given.bins) - 1) {
    const uint32_t first = given.bins < 4 ? 0 : 1;
    low_ = given.start(first).key;
    const Key middle = given.start(given.bins / 2).key, high = given.start(given.bins - first).key;
    Cells growing = *this;
    growing.grows_ = true;
    growing.origin_ = growing.position(given.start(first + 1).key);
    const auto imbalance = [&](Cells &cells) {
      // The first and the last cell are kept for keys outside the span.
      const float span = cells.position(high) - cells.origin_, cell = span / (last_ - 2);
      const float scale = 1 / (span + 2 * cell);
      cells.scale_ = scale > 0 && scale < FLT_MAX ? scale : 0;
      if (cells.scale_ > 0) cells.origin_ -= cell;
      return std::fabs(cells.of(middle) - last_ / 2);
    };
    if (imbalance(growing) < imbalance(*this)) *this = growing;
  }

  HOST_DEVICE uint32_t of(Key key) const {
    const float fraction = (position(key) - origin_) * scale_;
#ifdef __CUDA_ARCH__
    return static_cast<int32_t>(__saturatef(fraction) * last_);  // Saturating costs nothing extra.
#else
    return static_cast<int32_t>(std::min(at_least_zero(fraction), 1.0F) * last_);
#endif
  }

 private:
  // NaN becomes zero too.
  HOST_DEVICE static float at_least_zero(float value) { return value > 0 ? value : 0; }

  HOST_DEVICE float position(Key key) const {
    float above = 0;
    if constexpr (std::is_integral_v<Key>) {
      above = key >= low_ ? static_cast<float>(static_cast<uint64_t>(key) - low_) : -FLT_MAX;
    } else {
      above = static_cast<float>(key - low_);
    }
    return grows_ ? static_cast<float>(__builtin_bit_cast(int32_t, at_least_zero(above))) : above;
  }

  Key low_;
  float last_, origin_ = 0, scale_ = 0;
  bool grows_ = false;
};

// In memory, a table is a Cells object, then an entry for each cell, and then the bins' starts. Two
// more starts follow as padding, because `guess` may read that far.
constexpr uint32_t cells_bytes = 32;
constexpr uint32_t bytes_before_starts(uint32_t bins) {
  return cells_bytes + (cells_for(bins) + 2) * 4;
}
constexpr size_t edge_table_bytes(uint32_t bins) {
  return round_up(bytes_before_starts(bins) + (bins + 3) * sizeof(uint64_t), 16);
}

template <class Key>
class EdgeTable {
 public:
  // `memory` holds a table that `fill` has written.
  HOST_DEVICE EdgeTable(void *memory, uint32_t bins)
      : EdgeTable(memory, bins, *static_cast<Cells<Key> *>(memory)) {}

  // Each of `threads` threads calls this, and writes its part. The padding is written too, because
  // the table is later copied as a whole.
  HOST_DEVICE static void fill(void *memory, const GivenEdges<Key> &given, uint32_t thread,
                               uint32_t threads) {
    const EdgeTable table(memory, given.bins, Cells(given));
    const uint32_t cells = cells_for(given.bins);
    if (thread == 0) {
      std::memset(memory, 0, cells_bytes);
      std::memcpy(memory, &table.cells_, sizeof table.cells_);
      table.entries_[cells + 1] = 0;
    }
    const uint32_t keys = edge_table_bytes(given.bins) / sizeof(Key);
    for (uint32_t bin = thread; table.first_start_ + bin < keys; bin += threads)
      table.keys_[table.first_start_ + bin] = given.start(bin).key;

    const auto cell_of = [&](uint32_t bin) {
      const auto start = given.start(bin);
      return start.exists ? table.cells_.of(start.key) : cells;
    };
    // A cell's entry holds the index of the first start that is in that cell or in a later one. Its
    // lowest bit is set if the cell has more than two starts.
    const auto entry_of = [&](uint32_t cell, uint32_t before) {
      return (table.first_start_ + before) << 1 | (cell_of(before + 2) == cell ? 1 : 0);
    };
#ifdef __CUDA_ARCH__
    for (uint32_t cell = thread; cell <= cells; cell += threads) {
      const auto is_before = [&](uint32_t bin) { return cell_of(bin) < cell; };
      table.entries_[cell] = entry_of(cell, first_not(0, given.bins + 1, is_before));
    }
#else  // One thread does it all, and needs no search.
    for (uint32_t bin = 0, cell = 0; cell <= cells; ++bin) {
      for (const uint32_t own = cell_of(bin); cell <= own; ++cell)
        table.entries_[cell] = cell < own ? (table.first_start_ + bin) << 1 : entry_of(cell, bin);
    }
#endif
  }

  // `guess` and `bin` return the same values as those of RealAxis. A start that does not exist is
  // stored as the greatest Key, so `guess` returns `unsure` for that key.
  HOST_DEVICE uint32_t guess(Key key) const {
    const uint32_t entry = entries_[cells_.of(key)], index = entry >> 1;
    const Key *next = keys_ + index;
    const uint32_t end = index + (next[0] <= key) + (next[1] <= key);
    const uint32_t bin = std::min(end - (first_start_ + 1), bins_);
    return ((entry % 2 == 0) & (key < std::numeric_limits<Key>::max())) ? bin : unsure;
  }

  HOST_DEVICE uint32_t bin(Key key) const {
    if (key != key) return bins_ + 1;  // NOLINT(misc-redundant-expression)
    const uint32_t *entry = &entries_[cells_.of(key)];
    const auto has_begun = [&](uint32_t index) { return keys_[index] <= key; };
    return std::min(first_not(entry[0] >> 1, entry[1] >> 1, has_begun) - first_start_ - 1, bins_);
  }

 private:
  static_assert(sizeof(Cells<Key>) <= cells_bytes);

  HOST_DEVICE EdgeTable(void *memory, uint32_t bins, const Cells<Key> &cells)
      : cells_(cells),
        keys_(static_cast<Key *>(memory)),
        entries_(static_cast<uint32_t *>(memory) + cells_bytes / 4),
        first_start_(bytes_before_starts(bins) / sizeof(Key)),
        bins_(bins) {}

  // Returns the first index in [begin, end) where `holds` is false, by binary search. `holds` must
  // be true up to some index, and false from there on.
  template <class Holds>
  HOST_DEVICE static uint32_t first_not(uint32_t begin, uint32_t end, const Holds &holds) {
    while (begin < end) {
      const uint32_t middle = (begin + end) / 2;
      if (holds(middle)) {
        begin = middle + 1;
      } else {
        end = middle;
      }
    }
    return begin;
  }

  Cells<Key> cells_;
  Key *keys_;  // Points to the table's first byte, so that an entry's index needs no offset.
  uint32_t *entries_;
  uint32_t first_start_, bins_;
};

}  // namespace cudalabs::histogram
