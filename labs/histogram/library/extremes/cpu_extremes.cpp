// The extremes on the CPU. Each thread scans an equal part of the array, in a vectorized loop.
#include <algorithm>
#include <vector>

#include "common/cpu/parts.h"
#include "common/cpu/simd.h"
#include "histogram/library/extremes/extremes.h"

namespace cudalabs::histogram {
namespace {

template <class Key>
struct KeyRange {
  Key least, greatest;

  void include(KeyRange other) {
    least = std::min(least, other.least);
    greatest = std::max(greatest, other.greatest);
  }
};

template <class Key>
KeyRange<Key> range_of(const Key *bits, size_t size, KeyOrder<Key> order) {
  Key least = order.key_of(bits[0]), greatest = least;
  for (size_t i = 0; i < size; ++i) {
    const Key key = order.key_of(bits[i]);
    least = std::min(least, key);
    greatest = std::max(greatest, key);
  }
  return {least, greatest};
}

// Before AVX-512, vector instructions compare 64-bit numbers slowly. Most arrays of integers hold
// only small ones, so this compares the low 32 bits. If a number turns out to be larger, it starts
// again with all 64.
KeyRange<uint64_t> range_by_halves(const uint64_t *bits, size_t size, KeyOrder<uint64_t> order) {
  uint64_t any = 0;
  uint32_t least = UINT32_MAX, greatest = 0;
  for (size_t i = 0; i < size; ++i) {
    any |= bits[i];
    least = std::min<uint32_t>(least, bits[i]);
    greatest = std::max<uint32_t>(greatest, bits[i]);
  }
  if (any > UINT32_MAX) return range_of(bits, size, order);
  return {order.key_of(least), order.key_of(greatest)};
}

template <class Key>
KeyRange<Key> range_in_blocks(const View &view, IndexRange part, KeyOrder<Key> order) {
  constexpr size_t block_size = 2048;  // A block stays in the L1 cache, in case it is read twice.
  KeyRange<Key> range = range_of(static_cast<const Key *>(view.data), 1, order);
  part.in_pieces(block_size, [&](IndexRange block) {
    Key buffer[block_size];
    const auto *bits =
        static_cast<const Key *>(view.side_by_side(block.begin, block.size(), buffer));
    if constexpr (sizeof(Key) == 8) {
      if (bits[0] <= UINT32_MAX) return range.include(range_by_halves(bits, block.size(), order));
    }
    range.include(range_of(bits, block.size(), order));
  });
  return range;
}

}  // namespace

void cpu_extremes(const View &view, void *extremes) {
  with_bits(view, [&]<class Key>(const Key *) {
    const KeyOrder<Key> order(view.type);
    std::vector<KeyRange<Key>> ranges(threads_worth(view.size() * sizeof(Key), 1 << 20));
    on_threads(ranges.size(), [&](size_t part) {
      const IndexRange own = IndexRange{0, view.size()}.part(part, ranges.size());
      ranges[part] = vectorized([&] { return range_in_blocks(view, own, order); });
    });
    for (const KeyRange<Key> range : ranges) ranges[0].include(range);
    order.store(ranges[0].least, ranges[0].greatest, extremes);
  });
}

}  // namespace cudalabs::histogram
