// Finds every match of one keyword on the CPU.
//
// Each thread takes an equal part of the text. It tests the keyword's two rarest bytes at 64
// positions at once, which rules out most of ordinary text. The whole keyword is compared only at
// the positions that pass. As on the GPU, those comparisons have a budget. If it runs out, the
// thread goes on with Knuth-Morris-Pratt, so the time is always linear.
#include "search/library/cpu/cpu_search.h"

#include <bit>
#include <cstring>
#include <ranges>
#include <string_view>
#include <utility>
#include <vector>

#include "common/cpu/parts.h"
#include "search/library/cpu/cpu_filter.h"
#include "search/library/one/kmp.h"

using namespace cudalabs::search;
using cudalabs::IndexRange;

namespace {

// One thread's matches. The first thread writes straight to the output. The others hold theirs,
// because they do not know yet how many matches come before.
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

// A rank for each byte. The more common a byte is in ordinary text, the higher its rank.
constexpr std::array<uint8_t, 256> commonness = [] {
  constexpr std::string_view rising = "zqjxkvb,.\nywgpfmucdlhrsnioate ";
  std::array<uint8_t, 256> table{};
  for (size_t i = 0; i < rising.size(); ++i) table[static_cast<uint8_t>(rising[i])] = 1 + i;
  for (size_t lead = 0xc2; lead <= 0xf4; ++lead) table[lead] = UINT8_MAX;  // UTF-8's first bytes.
  table[0] = UINT8_MAX;
  return table;
}();

// Returns probes for the keyword's two rarest bytes, and for its next two. For a keyword of up to 4
// bytes, they test every byte.
std::array<ProbePair, 2> choose_probes(const Keyword &keyword) {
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

// Searches the positions from `position` up to `end`. Returns the first one that it has not
// searched, because the budget ran out or fewer than 64 were left.
template <class Filter, bool IgnoreCase>
size_t search_by_filter(const uint8_t *text, size_t position, size_t end, Keyword keyword,
                        Found &found) {
  const auto [rarest, next_rarest] = choose_probes(keyword);
  const bool filter_is_exact = keyword.size <= rarest.size() + next_rarest.size();
  auto budget = static_cast<ptrdiff_t>(4 * (end - position + keyword.size));  // Bytes to compare.
  for (; position + filter_width <= end; position += filter_width) {
    __builtin_prefetch(text + std::min(position + prefetch_distance, end));
    uint64_t mask = Filter::template passing<IgnoreCase>(text + position, rarest);
    if (mask == 0) [[likely]]
      continue;
    mask &= Filter::template passing<IgnoreCase>(text + position, next_rarest);
    for (uint64_t left = filter_is_exact ? 0 : mask; left != 0; left &= left - 1) {
      const int bit = std::countr_zero(left);
      const size_t same = matching_bytes(text + position + bit, keyword);
      if (same < keyword.size) mask ^= uint64_t{1} << bit;
      budget -= static_cast<ptrdiff_t>(same);
      if (budget < 0) return position;
    }
    found.add(position, mask);
  }
  return position;
}

void search_by_kmp(const uint8_t *text, size_t position, size_t end, Keyword keyword,
                   Found &found) {
  std::vector<uint32_t> table(Kmp::table_entries(keyword.size));
  Kmp::fill_table(keyword, table.data());
  Kmp kmp(table.data(), keyword.size);
  const size_t last = keyword.size - 1;
  for (size_t at = position; at < end + last; ++at) {
    if (kmp.feed(keyword.fold(text[at]))) found.add(at - last, 1);
  }
}

}  // namespace

void cpu_search(const uint8_t *text, size_t size, Keyword keyword, Matches matches) {
  const size_t positions = keyword.places_in(size);
  const size_t threads = threads_for(positions, keyword.size);
  std::vector<Found> parts(threads, Found(nullptr, matches.capacity));
  cudalabs::on_threads(threads, [&](size_t part) {
    Found found(part == 0 ? matches.offsets : nullptr, matches.capacity);
    IndexRange{0, positions}
        .part(part, threads)
        .in_pieces(16 * Keyword::max_size, [&](IndexRange piece) {
          size_t position = piece.begin;
          const size_t end = piece.end;
          with_best_filter([&]<class Filter>(Filter) {
            position = keyword.ignore_case
                           ? search_by_filter<Filter, true>(text, position, end, keyword, found)
                           : search_by_filter<Filter, false>(text, position, end, keyword, found);
          });
          if (position < end) search_by_kmp(text, position, end, keyword, found);
        });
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
