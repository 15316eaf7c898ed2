// As on the GPU: filter, compare the candidates under a budget, and finish with KMP if it runs out.
#include "search/library/cpu_search.h"

#include <bit>
#include <cstring>
#include <ranges>
#include <string_view>
#include <utility>
#include <vector>

#include "common/cpu/parts.h"
#include "search/library/cpu_filter.h"
#include "search/library/cpu_tuning.h"
#include "search/library/kmp.h"

using namespace cudalabs::search;

namespace {

// One thread's matches. The first thread's go straight to the output; a later one does not know yet
// where its own belong.
class Found {
 public:
  Found(uint64_t *output, size_t capacity) : output_(output), capacity_(capacity) {}

  // Adds `first + i` for each set bit i.
  void add(size_t first, uint64_t mask) {
    for (; total_ < capacity_ && mask != 0; mask &= mask - 1, ++total_) {
      const uint64_t offset = first + std::countr_zero(mask);
      if (output_ != nullptr) {
        output_[total_] = offset;
      } else {
        held_.push_back(offset);
      }
    }
    total_ += std::popcount(mask);
  }

  uint64_t total() const { return total_; }
  const std::vector<uint64_t> &held() const { return held_; }

 private:
  uint64_t *output_;
  size_t capacity_;
  uint64_t total_ = 0;
  std::vector<uint64_t> held_;
};

// Higher for bytes that ordinary text has more of.
constexpr std::array<uint8_t, 256> commonness = [] {
  constexpr std::string_view rising = "zqjxkvb,.\nywgpfmucdlhrsnioate ";
  std::array<uint8_t, 256> table{};
  for (size_t i = 0; i < rising.size(); ++i) table[static_cast<uint8_t>(rising[i])] = 1 + i;
  for (size_t lead = 0xc2; lead <= 0xf4; ++lead) table[lead] = UINT8_MAX;  // UTF-8's first bytes.
  table[0] = UINT8_MAX;
  return table;
}();

// The keyword's two rarest bytes, and its next two. Together they cover one of up to 4 bytes.
std::array<Probes, 2> choose_probes(const Keyword &keyword) {
  const auto letter = [&](size_t offset) { return keyword.fold(keyword.bytes[offset]); };
  const auto rank = [&](size_t offset) { return commonness[letter(offset)]; };
  std::array<size_t, 4> rarest{};
  std::ranges::partial_sort_copy(std::views::iota(size_t{0}, keyword.size), rarest, {}, rank, rank);
  const auto probe = [&](size_t i) {
    const uint8_t wanted = letter(rarest[i]);
    const bool has_case = keyword.ignore_case && wanted >= 'a' && wanted <= 'z';
    return Probe{rarest[i], wanted, static_cast<uint8_t>(has_case ? 0x20 : 0)};
  };
  return {{{probe(0), probe(1)}, {probe(2), probe(3)}}};
}

size_t matching_bytes(const uint8_t *text, const Keyword &keyword) {
  size_t same = 0;
  while (same + 8 <= keyword.size && std::memcmp(text + same, keyword.bytes + same, 8) == 0)
    same += 8;
  while (same < keyword.size && keyword.fold(text[same]) == keyword.fold(keyword.bytes[same]))
    ++same;
  return same;
}

// Searches the places from `place` up to `end`, and returns the first that it leaves undecided.
template <class Filter, bool IgnoreCase>
size_t search_by_filter(const uint8_t *text, size_t place, size_t end, Keyword keyword,
                        Found &found) {
  const auto [rarest, next_rarest] = choose_probes(keyword);
  const bool filter_is_exact = keyword.size <= rarest.size() + next_rarest.size();
  auto budget = static_cast<ptrdiff_t>(4 * (end - place + keyword.size));  // Bytes to compare.
  for (; place + filter_places <= end; place += filter_places) {
    __builtin_prefetch(text + std::min(place + prefetch_distance, end));
    uint64_t mask = Filter::template passing<IgnoreCase>(text + place, rarest);
    if (mask == 0) [[likely]]
      continue;
    mask &= Filter::template passing<IgnoreCase>(text + place, next_rarest);
    for (uint64_t left = filter_is_exact ? 0 : mask; left != 0; left &= left - 1) {
      const int bit = std::countr_zero(left);
      const size_t same = matching_bytes(text + place + bit, keyword);
      if (same < keyword.size) mask ^= uint64_t{1} << bit;
      budget -= static_cast<ptrdiff_t>(same);
      if (budget < 0) return place;
    }
    found.add(place, mask);
  }
  return place;
}

void search_by_kmp(const uint8_t *text, size_t place, size_t end, Keyword keyword, Found &found) {
  std::vector<uint32_t> table(Kmp::table_entries(keyword.size));
  Kmp::fill_table(keyword, table.data());
  Kmp kmp(table.data(), keyword.size);
  const size_t last = keyword.size - 1;
  for (size_t at = place; at < end + last; ++at) {
    if (kmp.feed(keyword.fold(text[at]))) found.add(at - last, 1);
  }
}

}  // namespace

void cpu_search(const uint8_t *text, size_t size, Keyword keyword, Matches matches) {
  const size_t places = keyword.places_in(size);
  const size_t threads = threads_for(places, keyword.size);
  std::vector<Found> parts(threads, Found(nullptr, matches.capacity));
  cudalabs::on_threads(threads, [&](size_t part) {
    size_t place = places * part / threads;
    const size_t end = places * (part + 1) / threads;
    Found found(part == 0 ? matches.offsets : nullptr, matches.capacity);
    with_best_filter([&]<class Filter>(Filter) {
      place = keyword.ignore_case
                  ? search_by_filter<Filter, true>(text, place, end, keyword, found)
                  : search_by_filter<Filter, false>(text, place, end, keyword, found);
    });
    if (place < end) search_by_kmp(text, place, end, keyword, found);
    parts[part] = std::move(found);
  });

  *matches.total = 0;
  for (const Found &found : parts) {
    const uint64_t before = std::exchange(*matches.total, *matches.total + found.total());
    if (before >= matches.capacity) continue;
    const size_t kept = std::min<size_t>(found.held().size(), matches.capacity - before);
    std::copy_n(found.held().begin(), kept, matches.offsets + before);
  }
}
