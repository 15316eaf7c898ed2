// The mode on the CPU. A long series has all its values counted in order (sorted_counts.h). Short
// ones are shared among the threads, and each is counted in a hash table that fits the L1 cache.
#include "mode/library/cpu/cpu_mode.h"

#include <chrono>

#include "mode/library/cpu/sorted_counts.h"
#include "mode/library/hash.h"

namespace cudalabs::mode {
namespace {

template <class Value>
ModeI64 mode_of_long_series(const Source<Value> &source) {
  const SortedCounts counts(source);
  std::vector<ModeI64> of_parts(counts.parts());
  counts.for_each_part([&](size_t part) {
    ModeI64 best{};
    counts.for_each_count(part, [&](Value value, uint64_t count) {
      if (count > best.count && !source.ordinals.is_omitted(value)) best = {value, count};
    });
    of_parts[part] = best;
  });
  return *std::ranges::max_element(of_parts, {}, &ModeI64::count);
}

template <class Value>
class ShortSeries {
 public:
  explicit ShortSeries(const Source<Value> &source)
      : source_(source),
        bits_(std::bit_width(4 * source.series.size - 1)),
        entries_(size_t{1} << bits_) {}

  void find_modes(IndexRange all, ValueCounts modes) {
    const size_t length = source_.series.size;
    all.in_pieces(longest_piece / length, [&](IndexRange some) {
      Value buffer[longest_piece];
      const auto values = ordinals_in(source_, {some.begin * length, some.end * length}, buffer);
      for (size_t series = some.begin; series < some.end; ++series) {
        const auto [mode, count] = mode_of(values.subspan((series - some.begin) * length, length));
        source_.ordinals.write(modes, series, mode, count);
      }
    });
  }

 private:
  // An entry is free unless it has this series' stamp, so the table is never cleared.
  struct Entry {
    // Two branches would be mispredicted more often than one.
    bool is_of_another(uint64_t stamp, Value own) const {
      return (stamp_and_count > stamp) & (value != own);
    }

    uint64_t stamp_and_count;
    Value value;
  };

  ModeI64 mode_of(std::span<const Value> values) {
    const uint64_t stamp = stamp_ += longest_piece;
    const size_t mask = entries_.size() - 1;
    uint64_t most = stamp;
    Value mode = 0;
    for (const Value value : values) {
      size_t at = scrambled(static_cast<KeyOf<Value>>(value), multiplier_) >> (32 - bits_);
      while (entries_[at].is_of_another(stamp, value)) at = (at + 1) & mask;
      const uint64_t count = std::max(entries_[at].stamp_and_count, stamp) + 1;
      entries_[at] = {count, value};
      const bool is_kept = !source_.ordinals.is_omitted(value);
      const bool wins = (count + (value < mode) > most) & is_kept;
      most = wins ? count : most;
      mode = wins ? value : mode;
    }
    return {mode, most - stamp};
  }

  const Source<Value> &source_;
  unsigned bits_;
  std::vector<Entry> entries_;
  uint64_t stamp_ = 0;
  // It cannot be predicted, so no input can be made to collide.
  uint32_t multiplier_ = scrambled(static_cast<uint64_t>(
                             std::chrono::steady_clock::now().time_since_epoch().count())) |
                         1;
};

template <class Value>
void find_modes_on_cpu(const View &view, ValueCounts modes, Nans nans) {
  const Source<Value> source(view, nans);
  const size_t count = view.batch.size;
  // A few long series each get all the threads in turn.
  const size_t wanted = threads_worth(view.size(), values_worth_a_thread);
  const size_t threads =
      view.series.size > 1 << 18 && count < 8 * wanted ? 1 : std::min(wanted, count);
  on_threads(threads, [&](size_t thread) {
    const IndexRange own = IndexRange{0, count}.part(thread, threads);
    if (view.series.size <= longest_piece && count > 1)
      return ShortSeries(source).find_modes(own, modes);
    for (size_t series = own.begin; series < own.end; ++series) {
      const ModeI64 mode = mode_of_long_series(Source<Value>(view.only(series), nans));
      source.ordinals.write(modes, series, mode.value, mode.count);
      stop_if_interrupted();
    }
  });
}

template <class Value>
void list_on_cpu(const Source<Value> &source, const MakeRoom &make_room) {
  const SortedCounts counts(source);
  std::vector<size_t> starts(counts.parts() + 1);
  counts.for_each_part([&](size_t part) {
    size_t distinct = 0;
    counts.for_each_count(part, [&](Value, uint64_t) { ++distinct; });
    starts[part + 1] = distinct;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const ValueCounts list = make_room(starts.back());
  counts.for_each_part([&, ordinals = source.ordinals](size_t part) {
    size_t place = starts[part];
    counts.for_each_count(
        part, [&](Value value, uint64_t count) { ordinals.write(list, place++, value, count); });
  });
}

}  // namespace

void cpu_modes(const View &view, ValueCounts modes, Nans nans) {
  if (view.size() == 0) return;
  with_ordinal_type(view.type,
                    [&]<class Value>(Value) { find_modes_on_cpu<Value>(view, modes, nans); });
}

void cpu_unique_counts(const View &view, const MakeRoom &make_room) {
  if (view.size() == 0) return make_room(0), void();
  with_ordinal_type(view.type,
                    [&]<class Value>(Value) { list_on_cpu(Source<Value>(view), make_room); });
}

}  // namespace cudalabs::mode

template <class Value>
cudalabs::mode::ModeOf<Value> cpu_mode(const Value *values, size_t size) {
  using namespace cudalabs::mode;
  if (size == 0) return {};
  const auto [value, count] = mode_of_long_series(Source(values, size));
  return {static_cast<Value>(value), count};
}

template Mode cpu_mode(const int32_t *, size_t);
template cudalabs::ModeI64 cpu_mode(const int64_t *, size_t);
