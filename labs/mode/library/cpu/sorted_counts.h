// Every distinct value of one series and its count, in ascending order, with OpenMP's threads.
//
// A narrow range of values is counted in a table for each thread. Otherwise the values are sorted.
// One pass partitions them by their top bits. Each thread then radix-sorts one part at a time,
// within its own caches.
#pragma once

#include <array>
#include <bit>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "common/cpu/parts.h"
#include "common/cpu/simd.h"
#include "common/huge_pages.h"
#include "mode/library/ordinals.h"

namespace cudalabs::mode {

constexpr size_t values_worth_a_thread = 1 << 15;
constexpr size_t longest_piece = 4096;

// Returns up to longest_piece ordinals. They are written to `buffer` only if they must be.
template <class Value>
std::span<const Value> ordinals_in(const Source<Value> &source, IndexRange piece, Value *buffer) {
  alignas(Value) std::byte gathered[longest_piece * sizeof(Value)];
  const void *first = source.side_by_side(piece.begin, piece.size(), gathered);
  if (source.ordinals.are_the_numbers() && first != gathered)
    return {static_cast<const Value *>(first), piece.size()};
  const std::span keys(reinterpret_cast<KeyOf<Value> *>(buffer), piece.size());
  vectorized([&] {
    with_bits({source.type, first},
              [&](const auto *bits) { std::copy_n(bits, keys.size(), keys.data()); });
    source.ordinals.convert(keys);
  });
  return {buffer, piece.size()};
}

template <class T>
std::unique_ptr<T[]> uninitialized_array(size_t size) {
  auto array = std::make_unique_for_overwrite<T[]>(size);
  prefer_huge_pages(array.get(), size * sizeof(T));
  return array;
}

constexpr unsigned digit_bits = 8;
using DigitTable = std::array<size_t, 1 << digit_bits>;

// Sorts by three digits, from the highest bit in which the keys differ. If the keys are longer, few
// unequal ones still tie after that. Each group of ties is then sorted by itself.
template <class Key>
void radix_sort(std::span<Key> keys) {
  constexpr size_t least_radix_sorted = 32, piece = 1 << 20;
  if (keys.size() < least_radix_sorted) return std::sort(keys.begin(), keys.end());
  stop_if_interrupted();
  Key differing = 0;
  for (const Key key : keys) differing |= key ^ keys[0];
  if (differing == 0) return;
  const unsigned bits = std::bit_width(differing);
  const unsigned low_bits = bits - std::min(bits, 3 * digit_bits);

  auto spare = uninitialized_array<Key>(keys.size());
  std::span<Key> from = keys, to(spare.get(), keys.size());
  for (unsigned shift = low_bits; shift < bits; shift += digit_bits, std::swap(from, to)) {
    const auto for_each_key = [&](const auto &use) {
      IndexRange{0, keys.size()}.in_pieces(piece, [&](IndexRange some) {
        for (const Key key : from.subspan(some.begin, some.size())) use(key);
      });
    };
    DigitTable places{};
    for_each_key([&](Key key) { ++places[(key >> shift) % places.size()]; });
    std::exclusive_scan(places.begin(), places.end(), places.begin(), size_t{0});
    for_each_key([&](Key key) { to[places[(key >> shift) % places.size()]++] = key; });
  }
  if (from.data() != keys.data()) std::ranges::copy(from, keys.begin());
  spare.reset();

  for (size_t start = 0, end = 1; low_bits > 0 && start < keys.size(); ++end) {
    if (end < keys.size() && (keys[end] ^ keys[start]) >> low_bits == 0) continue;
    if (end - start > 1) radix_sort(keys.subspan(start, end - start));
    start = end;
  }
}

// The distinct values come in parts, each of which follows the one before. Threads can visit
// different parts at once.
template <class Value>
class SortedCounts {
 public:
  explicit SortedCounts(const Source<Value> &source)
      : source_(source), threads_(threads_worth(source.size(), values_worth_a_thread)) {
    constexpr size_t max_table_range = 1 << 20;
    find_range();
    if (last_offset_ < std::min(max_table_range, 4 * source.size())) {
      count_in_tables();
    } else if (last_offset_ <= UINT32_MAX) {
      sort_offsets(short_offsets_);
    } else {
      sort_offsets(long_offsets_);
    }
  }

  size_t parts() const { return starts_.size() - 1; }

  // Calls `work(part)` for every part, on several threads.
  template <class Work>
  void for_each_part(const Work &work) const {
    std::atomic<size_t> next = 0;
    on_threads(std::min(threads_, parts()), [&](size_t) {
      for (size_t part = next++; part < parts(); part = next++) work(part);
    });
  }

  // Calls `visit` with each of the part's ordinals and its count, in ascending order.
  template <class Visit>
  void for_each_count(size_t part, const Visit &visit) const {
    for (size_t offset = 0; offset < counts_.size(); ++offset) {
      if (counts_[offset] > 0) visit(static_cast<Value>(least_ + offset), counts_[offset]);
    }
    const auto visit_runs = [&](const auto *sorted) {
      const size_t stop = starts_[part + 1];
      size_t start = starts_[part];
      IndexRange{start + 1, stop + 1}.in_pieces(1 << 20, [&](IndexRange ends) {
        for (size_t end = ends.begin; end < ends.end; ++end) {
          if (end < stop && sorted[end] == sorted[end - 1]) continue;
          visit(static_cast<Value>(least_ + sorted[end - 1]), end - std::exchange(start, end));
        }
      });
      stop_if_interrupted();
    };
    if (short_offsets_) visit_runs(short_offsets_.get());
    if (long_offsets_) visit_runs(long_offsets_.get());
  }

 private:
  using Key = KeyOf<Value>;

  // Calls `use` with each piece of this thread's share of the ordinals.
  template <class Use>
  void read_share(size_t thread, size_t threads, const Use &use) const {
    IndexRange{0, source_.size()}
        .part(thread, threads)
        .in_pieces(longest_piece, [&](IndexRange piece) {
          Value buffer[longest_piece];
          use(ordinals_in(source_, piece, buffer));
        });
  }

  // The offsets from the least value have the same order as the values, and no sign.
  void find_range() {
    if (source_.is_narrow() && source_.size() > 1 << 18) {
      least_ = source_.ordinals.least();
      last_offset_ = (Key{1} << 8 * number_bytes(source_.type)) - 1;
      return;
    }
    using Limits = std::numeric_limits<Value>;
    std::vector ends(threads_, std::pair(Limits::max(), Limits::min()));
    on_threads(threads_, [&](size_t thread) {
      auto own = ends[thread];
      read_share(thread, threads_, [&](std::span<const Value> values) {
        own = vectorized([values, both = own]() {
          auto [low, high] = both;
          for (const Value value : values) low = std::min(low, value), high = std::max(high, value);
          return std::pair(low, high);
        });
      });
      ends[thread] = own;
    });
    least_ = std::ranges::min(ends).first;
    last_offset_ = std::ranges::max(ends, {}, &std::pair<Value, Value>::second).second - least_;
  }

  void count_in_tables() {
    const size_t range = last_offset_ + size_t{1};
    const size_t threads = std::min(threads_, threads_worth(source_.size(), 4 * range));
    std::vector<std::vector<uint32_t>> tables(threads);
    on_threads(threads, [&](size_t thread) {
      std::vector<uint32_t> table(range + 16);  // No two threads share a cache line.
      read_share(thread, threads, [counts = table.data(), least = least_](auto values) {
        for (const Key value : values) ++counts[value - least];
      });
      tables[thread] = std::move(table);
    });
    counts_ = std::move(tables[0]);
    for (size_t thread = 1; thread < threads; ++thread)
      std::ranges::transform(counts_, tables[thread], counts_.begin(), std::plus());
    starts_ = {0, 0};
  }

  template <class Offset>
  void sort_offsets(std::unique_ptr<Offset[]> &offsets) {
    offsets = uninitialized_array<Offset>(source_.size());
    Offset *sorted = offsets.get();
    const unsigned shift =
        std::max<unsigned>(std::bit_width(last_offset_), digit_bits) - digit_bits;
    std::vector<DigitTable> places(threads_);
    const auto for_each_offset = [&](const auto &use) {
      on_threads(threads_, [&](size_t thread) {
        DigitTable own = places[thread];
        read_share(thread, threads_, [&, least = least_](auto values) {
          for (const Key value : values) use(own[(value - least) >> shift], value - least);
        });
        places[thread] = own;
      });
    };
    for_each_offset([](size_t &count, Key) { ++count; });
    starts_ = {0};
    for (size_t part = 0, place = 0; part < DigitTable().size(); ++part) {
      for (DigitTable &of_thread : places) place += std::exchange(of_thread[part], place);
      starts_.push_back(place);
    }
    for_each_offset([sorted](size_t &place, Key offset) { sorted[place++] = offset; });
    for_each_part([&](size_t part) {
      radix_sort(std::span(sorted + starts_[part], sorted + starts_[part + 1]));
    });
  }

  const Source<Value> &source_;
  size_t threads_;
  Key least_ = 0, last_offset_ = 0;
  std::vector<size_t> starts_;  // Of each part among the offsets, and then the end.
  // Only one of these three is used.
  std::vector<uint32_t> counts_;
  std::unique_ptr<uint32_t[]> short_offsets_;
  std::unique_ptr<Key[]> long_offsets_;
};

}  // namespace cudalabs::mode
