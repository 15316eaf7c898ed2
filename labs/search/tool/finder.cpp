#include "search/tool/finder.h"

#include <utility>

#include "common/io/stream/chunk_runner.h"
#include "common/io/stream/encodings.h"
#include "common/io/tool.h"
#include "common/utf8.h"

namespace cudalabs::search {
namespace {

constexpr size_t offsets_a_fetch = 1 << 17;

// Chunks overlap by one byte less than the keyword, so each match lies whole in exactly one.
class OneFinder : public Finder {
 public:
  OneFinder(const Query &query, const Variant &variant, const FinderSetup &setup)
      : query_(query),
        verify_(setup.verify),
        capacity_(setup.needs_offsets ? query.on_host().places_in(setup.largest_chunk.size()) : 0),
        runner_(variant, operands_of(setup.largest_chunk)) {}

  void search(const Chunk &chunk) override {
    runner_.run(operands_of(chunk.text));
    total_ = runner_.output<uint64_t>(0, 1)[0];
    fetched_ = 0;
    if (!verify_) return;
    std::vector<uint64_t> gold(1 + std::min(total_, capacity_));
    ref_search(chunk.text.data(), chunk.text.size(), query_.on_host(),
               {gold.data() + 1, gold.size() - 1, gold.data()});
    require_no_fault(compare_matches(runner_.output<uint64_t>(0, gold.size()), gold));
  }

  MatchBatch next_batch() override {
    const size_t count = std::min(offsets_a_fetch, total_ - fetched_);
    return {runner_.output<uint64_t>(1 + std::exchange(fetched_, fetched_ + count), count)};
  }

  void add_counts(std::span<uint64_t> counts) override { counts[0] += total_; }

 private:
  Operands operands_of(Text text) const {
    return {{std::as_bytes(text), std::as_bytes(as_text(query_.keyword))},
            {text.size(), query_.keyword.size(), query_.ignore_case, capacity_},
            (1 + capacity_) * sizeof(uint64_t)};
  }

  Query query_;
  bool verify_;
  size_t capacity_, total_ = 0, fetched_ = 0;
  ChunkRunner runner_;
};

// Thousands of keywords may match at one offset, so no output of a reasonable size is sure to hold
// a chunk's matches. When the output is full, the rest of the chunk is searched again.
class ManyFinder : public Finder {
 public:
  ManyFinder(const ManyQuery &query, const Variant &variant, const FinderSetup &setup)
      : query_(query),
        verify_(setup.verify),
        form_(setup.needs_offsets ? ManyOutput{.capacity = setup.largest_chunk.size() / 4}
                                  : ManyOutput{.counts = query.keywords.size()}),
        runner_(variant, query.operands(setup.largest_chunk, form_)) {}

  void search(const Chunk &chunk) override {
    text_ = chunk.text;
    overlap_start_ = chunk.is_last ? text_.size() : chunk.step;
    search_from(0);
  }

  MatchBatch next_batch() override {
    if (fetched_ == whole_ && total_ > form_.capacity) search_from(base_ + last_offset());
    const size_t first = fetched_, count = std::min(offsets_a_fetch, whole_ - first);
    fetched_ += count;
    const auto keywords = runner_.output<uint32_t>(form_.first_keyword() + first, count);
    keywords_.assign(keywords.begin(), keywords.end());
    return {runner_.output<uint64_t>(form_.first_offset() + first, count), keywords_, base_};
  }

  void add_counts(std::span<uint64_t> counts) override {
    const auto found = [&] { return runner_.output<uint64_t>(1, form_.counts); };
    std::ranges::transform(counts, found(), counts.begin(), std::plus());
    search_from(overlap_start_);
    if (total_ > 0) std::ranges::transform(counts, found(), counts.begin(), std::minus());
  }

 private:
  void search_from(size_t base) {
    const Text rest = text_.subspan(base);
    Operands operands = query_.operands(rest, form_);
    if (std::exchange(has_copied_set_, true)) operands.inputs.pop_back();
    runner_.run(operands);
    base_ = base;
    fetched_ = 0;
    whole_ = total_ = runner_.output<uint64_t>(0, 1)[0];
    if (verify_) {
      const auto read = [&](size_t at, size_t size) { return runner_.output<std::byte>(at, size); };
      require_no_fault(query_.answer(rest, form_).find_fault(form_, read));
    }
    if (form_.capacity == 0 || total_ <= form_.capacity) return;
    const auto offsets = runner_.output<uint64_t>(form_.first_offset(), form_.capacity);
    whole_ = std::ranges::lower_bound(offsets, offsets.back()) - offsets.begin();
  }

  size_t last_offset() { return runner_.output<uint64_t>(form_.first_offset() + whole_, 1)[0]; }

  const ManyQuery &query_;
  bool verify_, has_copied_set_ = false;
  ManyOutput form_;
  ChunkRunner runner_;
  Text text_;
  size_t overlap_start_ = 0, base_ = 0;
  size_t total_ = 0, fetched_ = 0;
  // The number of matches in the output. If the output is full, those at its last offset are left
  // out, because that offset may have more.
  size_t whole_ = 0;
  std::vector<uint32_t> keywords_;
};

}  // namespace

bool CaseFolder::is_needed_for(std::string_view keyword) {
  for (; !keyword.empty(); keyword.remove_prefix(decode_utf8(keyword).length)) {
    const char32_t code = decode_utf8(keyword).code;
    if (code >= 0x80 && lower_case(code) != upper_case(code)) return true;
  }
  return false;
}

// Converting to upper case first makes the two lower-case forms of the Greek sigma equal.
CaseFolder::CaseFolder() : folded_(0x1f000) {
  const auto length_of = [](char32_t code) {
    return 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  };
  for (char32_t code = 0; code < folded_.size(); ++code) {
    const char32_t folded = lower_case(upper_case(code));
    folded_[code] = length_of(folded) == length_of(code) ? folded : code;
  }
}

void CaseFolder::fold(std::string &text) const {
  std::string letter;
  for (size_t at = 0; at < text.size();) {
    const auto [code, length, valid] = decode_utf8(std::string_view(text).substr(at));
    if (valid && length > 1 && code < folded_.size() && folded_[code] != code) {
      letter.clear();
      append_utf8(letter, folded_[code]);
      letter.copy(&text[at], length);
    }
    at += length;
  }
}

// For each byte of a chunk, a worker needs the byte itself, up to a byte of KMP's table, and an
// offset if it lists the matches.
Target target_of(const Query &query, const Variant &variant) {
  return {{query.keyword},
          variant.backend,
          2,
          2 + sizeof(uint64_t),
          [query, &variant](const FinderSetup &setup) {
            return std::make_unique<OneFinder>(query, variant, setup);
          }};
}

// With many keywords, each byte may also need a state of the automaton, and a share of the matches
// or of a long list's counts.
Target target_of(const std::shared_ptr<const ManyQuery> &query, const Variant &variant) {
  const Variant &namesake = find_named(query->variants, variant.name, "variant for many keywords");
  const bool is_large = query->set.bytes() > 1 << 20;
  const auto make_finder = [&many = *query, &namesake](const FinderSetup &setup) {
    return std::make_unique<ManyFinder>(many, namesake, setup);
  };
  return {query->keywords, variant.backend, is_large ? 16U : 2U, 16, make_finder, query};
}

}  // namespace cudalabs::search
