#include "search/tool/matching_lines.h"

#include "common/cpu/simd.h"

namespace cudalabs::search {

static std::string_view letters_of(const Chunk &chunk) {
  return {reinterpret_cast<const char *>(chunk.text.data()), chunk.text.size()};
}

void LineCollector::add_match(const Chunk &chunk, size_t at, size_t size) {
  advance(chunk, at);
  has_match_ = true;
  const size_t start = line_.text.size(), end = start + size;
  if (on_line_ && (line_.matches.empty() || end > line_.matches.back().second))
    line_.matches.emplace_back(start, end);
}

// A line that ends in the overlap has all its matches in this chunk, and need not wait for the
// next.
void LineCollector::end_chunk(const Chunk &chunk) {
  const std::string_view text = letters_of(chunk);
  advance(chunk, chunk.is_last ? text.size() : std::max(chunk.step, text.rfind('\n') + 1));
  if (chunk.is_last && has_match_) end_line();
}

void LineCollector::advance(const Chunk &chunk, size_t to) {
  const size_t from = done_ - chunk.offset;
  if (to <= from) return;
  done_ += to - from;
  std::string_view text = letters_of(chunk).substr(from, to - from);
  if (const size_t first = text.find('\n'); first != text.npos) {
    keep(text.substr(0, first));
    if (has_match_) end_line();
    line_.number += vectorized([text] { return std::ranges::count(text, '\n'); });
    line_.text.clear();
    text.remove_prefix(text.rfind('\n') + 1);
  }
  keep(text);
}

void LineCollector::keep(std::string_view text) {
  if (on_line_) line_.text += text;
}

void LineCollector::end_line() {
  if (count_ < max_count_ && on_line_) on_line_(line_);
  count_ = std::min(count_ + 1, max_count_);
  line_.matches.clear();
  has_match_ = false;
}

std::string with_colour(const MatchingLine &line) {
  std::string shown;
  size_t done = 0;
  for (const auto &[match, end] : line.matches) {
    const size_t start = std::max(match, done);  // They may overlap.
    shown += concat(line.text.substr(done, start - done), "\33[01;31m\33[K",
                    line.text.substr(start, end - start), "\33[m\33[K");
    done = end;
  }
  return shown + line.text.substr(done);
}

}  // namespace cudalabs::search
