// As on the GPU: filter a stretch and verify its candidates, or else give all of it to the
// automaton.
#include "search/library/cpu_search_many.h"

#include <deque>
#include <utility>

#include "common/arithmetic.h"
#include "common/cpu/parts.h"
#include "search/library/cpu_first_stage.h"
#include "search/library/cpu_tuning.h"

namespace cudalabs::search {
namespace {

// Searches one thread's part of the text. The first part's matches go straight to the output. A
// later part holds them until it is known where they belong. No two parts share a cache line.
class alignas(64) PartSearch {
 public:
  PartSearch(std::span<const uint8_t> text, const KeywordTables &tables, KeywordMatches matches,
             bool is_first)
      : text_(text),
        tables_(tables),
        automaton_(tables.automaton),
        matches_(matches),
        is_first_(is_first),
        tallies_(matches.counts == nullptr ? 0 : automaton_.keyword_count) {}

  void search(size_t begin, size_t end) {
    const size_t stretch = round_up(std::max<size_t>(16 << 10, pieces * automaton_.longest), 64);
    for (; begin < end; begin += stretch) {
      const size_t stop = std::min(begin + stretch, end);
      size_t place = begin;
      with_first_stage(tables_, [&](const auto &passing) { place = filter(begin, stop, passing); });
      if (place < stop) vectorized([&] { walk(place, stop); });
    }
  }

  // Adds to the total and the counts, and returns the number of matches before this part's.
  uint64_t add_counts() const {
    for (uint32_t keyword = 0; keyword < tallies_.size(); ++keyword) {
      if (tallies_[keyword] == 0) continue;
      for (const uint32_t member : automaton_.family(keyword))
        matches_.counts[member] += tallies_[keyword];
    }
    return std::exchange(*matches_.total, *matches_.total + total_);
  }

  void write(uint64_t slot) const {
    for (const auto &[offset, keyword] : held_) {
      automaton_.write_family(keyword, offset, slot, matches_);
      slot += automaton_.family(keyword).size();
    }
  }

 private:
  // Each step of the automaton waits for the last, so it takes this many pieces side by side.
  static constexpr size_t pieces = 8;

  // Searches the places from `begin` up to `end`, and returns the first that it leaves undecided.
  size_t filter(size_t begin, size_t end, const auto &passing) {
    const HashFilter &hashes = tables_.hashes;
    const uint8_t *text = text_.data();
    const size_t ahead = first_stage_bytes(hashes) - filter_places;
    end = std::min(end, text_.size() - std::min(text_.size(), ahead));
    size_t place = begin, steps = 0;
    for (; place + filter_places <= end; place += filter_places) {
      __builtin_prefetch(text + std::min(place + prefetch_distance, text_.size()));
      for (uint64_t left = passing(text + place); left != 0; left &= left - 1) {
        const size_t at = place + std::countr_zero(left);
        const size_t reach = hashes.reach(load_eight(text + at + hashes.anchor));
        if (reach == 0) continue;
        steps += reach + 8;  // A candidate costs some steps' worth before its first.
        if (steps > 512 + automaton_.longest + (at - begin) / 2) return at;
        add(at, state_at(at, reach));
      }
    }
    return place;
  }

  // After the `reach` bytes from `place` on, as far as the text has them.
  Automaton::State state_at(size_t place, size_t reach) const {
    Automaton::State state = 0;
    for (size_t at = std::min(place + reach, text_.size()); at > place; --at)
      state = automaton_.after(state, text_[at - 1]);
    return state;
  }

  void walk(size_t begin, size_t end) {
    const Automaton automaton = automaton_;  // A copy stays in registers.
    const uint8_t *text = text_.data() + begin;
    const size_t piece = (end - begin) / pieces;
    states_.resize(end - begin);
    states_.resize(round_up(end - begin, 32), 0);
    Automaton::State *states = states_.data(), now[pieces];
    for (size_t i = 0; i < pieces; ++i)
      now[i] = state_at(i + 1 < pieces ? begin + (i + 1) * piece : end, automaton.longest - 1);
    for (size_t at = end - begin; at-- > pieces * piece;)  // The last piece may be a little longer.
      states[at] = now[pieces - 1] = automaton.after(now[pieces - 1], text[at]);
    for (size_t at = piece; at-- > 0;) {
#pragma GCC unroll pieces
      for (size_t i = 0; i < pieces; ++i)
        states[i * piece + at] = now[i] = automaton.after(now[i], text[i * piece + at]);
    }
    for (size_t first = 0; first < end - begin; first += 32) {
      uint32_t found = 0;
      for (uint32_t i = 0; i < 32; ++i)
        found |= static_cast<uint32_t>(Automaton::has_match(states[first + i])) << i;
      for (; found != 0; found &= found - 1) {
        const size_t at = first + std::countr_zero(found);
        add(begin + at, states[at]);
      }
    }
  }

  void add(uint64_t offset, Automaton::State state) {
    if (!Automaton::has_match(state)) return;
    const uint32_t keyword = automaton_.keyword_of(state);
    if (!tallies_.empty()) ++tallies_[keyword];
    if (total_ < matches_.capacity && is_first_)
      automaton_.write_family(keyword, offset, total_, matches_);
    if (total_ < matches_.capacity && !is_first_) held_.emplace_back(offset, keyword);
    total_ += automaton_.family(keyword).size();
  }

  std::span<const uint8_t> text_;
  const KeywordTables &tables_;
  const Automaton &automaton_;
  KeywordMatches matches_;
  bool is_first_;
  uint64_t total_ = 0;
  std::vector<uint64_t> tallies_;  // How often each keyword is the longest at a place.
  std::deque<std::pair<uint64_t, uint32_t>> held_;
  std::vector<Automaton::State> states_;
};

}  // namespace

void cpu_search_many(const uint8_t *text, size_t size, const KeywordSet &set,
                     KeywordMatches matches) {
  const KeywordTables tables = tables_of(set);
  const size_t threads = threads_for(size, tables.automaton.longest);
  *matches.total = 0;
  if (matches.counts != nullptr) std::fill_n(matches.counts, set.size(), 0);

  std::vector<PartSearch> parts;
  parts.reserve(threads);
  while (parts.size() < threads)
    parts.emplace_back(std::span(text, size), tables, matches, parts.empty());
  on_threads(threads, [&](size_t part) {
    parts[part].search(size * part / threads, size * (part + 1) / threads);
  });
  std::vector<uint64_t> before(threads);
  for (size_t part = 0; part < threads; ++part) before[part] = parts[part].add_counts();
  if (matches.capacity > 0)
    on_threads(threads, [&](size_t part) { parts[part].write(before[part]); });
}

}  // namespace cudalabs::search
