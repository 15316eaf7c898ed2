// Finds every match of many keywords on the CPU.
//
// Each thread takes an equal part of the text, one stretch at a time. A first stage tests 64
// positions at once with vector instructions. The hash filter's second stage and the automaton see
// only the positions that pass. If those cost too much, the automaton reads the rest of the stretch
// instead, which keeps the time linear.
#include "search/library/cpu/cpu_search.h"

#include <bit>
#include <cstring>
#include <deque>
#include <utility>

#include "common/arithmetic.h"
#include "common/cpu/parts.h"
#include "search/library/cpu/cpu_filter.h"
#include "search/library/many/keyword_tables.h"

namespace cudalabs::search {
namespace {

// The first stage has several forms, by hash or by nibbles. Each returns a bit for each of 64
// positions that passes, and reads at most this many bytes.
size_t first_stage_bytes(const HashFilter &filter) { return filter.lag() + filter_width + 12; }

uint64_t load_eight(const uint8_t *bytes) {
  uint64_t eight = 0;
  std::memcpy(&eight, bytes, sizeof eight);
  return eight;
}

template <unsigned Stride>
uint64_t passing_by_hash(PortableFilter, const uint8_t *text, const HashFilter &filter) {
  uint64_t firsts = 0;
#pragma GCC unroll 16
  for (size_t position = 0; position < filter_width; position += Stride) {
    const uint64_t sample = filter.with_case_bits(load_eight(text + filter.lag() + position));
    const HashFilter::Bits bits = filter.bits_of(sample);
    firsts |= uint64_t{bits.are_set_in(filter.words[bits.word]) % 2} << position;
  }
  return firsts * ((1 << Stride) - 1);
}

#ifdef __x86_64__
// The same with AVX2, which looks up 8 samples at once. They are 4 bytes apart.
template <unsigned Stride, class Avx2OrWider>
[[TARGET_AVX2]] uint64_t passing_by_hash(Avx2OrWider, const uint8_t *text,
                                         const HashFilter &filter) {
  using EightWords = uint32_t __attribute__((vector_size(32), aligned(1), may_alias));
  uint64_t firsts = 0;
  for (const size_t half : {0, 32}) {
    EightWords tops = {};  // The top bit of each byte says whether one position passes.
    for (unsigned phase = 0; phase < 4; phase += Stride) {
      const uint8_t *samples = text + filter.lag() + half + phase;
      const EightWords low = *reinterpret_cast<const EightWords *>(samples) | filter.case_bits;
      const EightWords high = *reinterpret_cast<const EightWords *>(samples + 4) | filter.case_bits;
      const EightWords next = *reinterpret_cast<const EightWords *>(samples + filter.head_bits / 8);
      const EightWords hash = low * filter.head_factors[0] + high * filter.head_factors[1];
      const auto words = EightWords(_mm256_i32gather_epi32(
          reinterpret_cast<const int *>(filter.words), __m256i(hash >> filter.word_shift), 4));
      const EightWords bits = words >> next % 32 & words >> (hash >> HashFilter::bit_shift) % 32;
      tops |= bits % 2 << (8 * phase + 7);
    }
    firsts |= uint64_t{static_cast<uint32_t>(_mm256_movemask_epi8(__m256i(tops)))} << half;
  }
  return firsts * ((1 << Stride) - 1);
}

[[TARGET_AVX2]] uint64_t passing_by_nibbles(Avx2Filter, const uint8_t *text,
                                            const NibbleFilter &filter) {
  const __m256i nibble = _mm256_set1_epi8(15);
  uint64_t failing = 0;
  for (const size_t half : {0, 32}) {
    __m256i buckets = _mm256_set1_epi8(-1);
    for (const auto &[offset, low, high] : filter.probes) {
      const auto bytes =
          _mm256_loadu_si256(reinterpret_cast<const __m256i *>(text + half + offset));
      buckets &= _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(std::bit_cast<__m128i>(low)),
                                     bytes & nibble) &
                 _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(std::bit_cast<__m128i>(high)),
                                     _mm256_srli_epi16(bytes, 4) & nibble);
    }
    const uint32_t zeros = _mm256_movemask_epi8(_mm256_cmpeq_epi8(buckets, __m256i{}));
    failing |= uint64_t{zeros} << half;
  }
  return ~failing;
}

[[TARGET_AVX512]] uint64_t passing_by_nibbles(Avx512Filter, const uint8_t *text,
                                              const NibbleFilter &filter) {
  const __m512i nibble = _mm512_set1_epi8(15);
  __m512i buckets = _mm512_set1_epi8(-1);
  for (const auto &[offset, low, high] : filter.probes) {
    const __m512i bytes = _mm512_loadu_si512(text + offset);
    buckets &= _mm512_shuffle_epi8(_mm512_maskz_broadcast_i32x4(-1, std::bit_cast<__m128i>(low)),
                                   bytes & nibble) &
               _mm512_shuffle_epi8(_mm512_maskz_broadcast_i32x4(-1, std::bit_cast<__m128i>(high)),
                                   _mm512_srli_epi16(bytes, 4) & nibble);
  }
  return _mm512_test_epi8_mask(buckets, buckets);
}
#endif

// Calls `work` with the first stage that is quickest for these keywords on this processor.
template <class Work>
void with_first_stage(const KeywordTables &tables, const Work &work) {
  with_best_filter([&]<class Filter>(Filter) {
    if constexpr (!std::same_as<Filter, PortableFilter>) {
      if (tables.automaton.keyword_count <= NibbleFilter::most_keywords) {
        return work([nibbles = tables.nibbles](const uint8_t *text) {
          return passing_by_nibbles(Filter(), text, nibbles);
        });
      }
    }
    work([hashes = tables.hashes](const uint8_t *text) {
      return hashes.stride == 4   ? passing_by_hash<4>(Filter(), text, hashes)
             : hashes.stride == 2 ? passing_by_hash<2>(Filter(), text, hashes)
                                  : passing_by_hash<1>(Filter(), text, hashes);
    });
  });
}

// Searches one thread's part of the text. The first part's matches go straight to the output. The
// other parts hold theirs until it is known how many come before. The alignment keeps two threads
// from sharing a cache line.
class alignas(64) PartSearch {
 public:
  PartSearch(std::span<const uint8_t> text, const KeywordTables &tables, KeywordMatches matches,
             bool is_first)
      : text_(text),
        tables_(tables),
        automaton_(tables.automaton),
        matches_(matches),
        is_first_(is_first),
        longest_counts_(matches.counts == nullptr ? 0 : automaton_.keyword_count) {}

  void search(size_t begin, size_t end) {
    const size_t stretch = round_up(std::max<size_t>(16 << 10, pieces * automaton_.longest), 64);
    for (; begin < end; begin += stretch) {
      stop_if_interrupted();
      const size_t stop = std::min(begin + stretch, end);
      size_t position = begin;
      with_first_stage(tables_,
                       [&](const auto &passing) { position = filter(begin, stop, passing); });
      if (position < stop) vectorized([&] { walk(position, stop); });
    }
  }

  // Adds to the total and the counts, and returns the number of matches before this part's.
  uint64_t add_counts() const {
    for (uint32_t keyword = 0; keyword < longest_counts_.size(); ++keyword) {
      if (longest_counts_[keyword] == 0) continue;
      for (const uint32_t member : automaton_.family(keyword))
        matches_.counts[member] += longest_counts_[keyword];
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
  // Each step of the automaton depends on the last. To hide that latency, `walk` runs it on this
  // many pieces at once.
  static constexpr size_t pieces = 8;

  // Searches the positions from `begin` up to `end` with the filter. Returns the first one that it
  // has not searched, because the candidates cost too much or too few bytes were left.
  size_t filter(size_t begin, size_t end, const auto &passing) {
    const HashFilter &hashes = tables_.hashes;
    const uint8_t *text = text_.data();
    const size_t ahead = first_stage_bytes(hashes) - filter_width;
    end = std::min(end, text_.size() - std::min(text_.size(), ahead));
    size_t position = begin, steps = 0;
    for (; position + filter_width <= end; position += filter_width) {
      __builtin_prefetch(text + std::min(position + prefetch_distance, text_.size()));
      for (uint64_t left = passing(text + position); left != 0; left &= left - 1) {
        const size_t at = position + std::countr_zero(left);
        const size_t reach = hashes.reach(load_eight(text + at + hashes.anchor));
        if (reach == 0) continue;
        steps += reach + 8;  // A candidate has a fixed cost of about 8 steps.
        if (steps > 512 + automaton_.longest + (at - begin) / 2) return at;
        add(at, state_at(at, reach));
      }
    }
    return position;
  }

  // The state after reading the `reach` bytes at `position` backwards. Fewer are read at the text's
  // end.
  Automaton::State state_at(size_t position, size_t reach) const {
    Automaton::State state = 0;
    for (size_t at = std::min(position + reach, text_.size()); at > position; --at)
      state = automaton_.after(state, text_[at - 1]);
    return state;
  }

  // Searches the positions from `begin` up to `end` with the automaton alone.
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
    if (!longest_counts_.empty()) ++longest_counts_[keyword];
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
  std::vector<uint64_t> longest_counts_;  // How often each keyword is the longest match.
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
