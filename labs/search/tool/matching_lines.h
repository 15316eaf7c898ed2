// Turns matches into the lines that hold them, as grep prints those.
#pragma once

#include "common/io/chunk_stream.h"

namespace cudalabs::search {

struct MatchingLine {
  uint64_t number = 1;
  std::string text;  // Without its line break.
  // Where in it each match starts and ends, but for those that lie within the one before.
  std::vector<std::pair<size_t, size_t>> matches;
};

// No keyword has a line break. Give it each chunk in order: its matches, and then its end.
class LineCollector {
 public:
  using OnLine = std::function<void(const MatchingLine &)>;

  // Without `on_line`, it only counts, and keeps no text.
  LineCollector(OnLine on_line, uint64_t max_count)
      : on_line_(std::move(on_line)), max_count_(max_count) {}

  void add_match(const Chunk &chunk, size_t at, size_t size);
  void end_chunk(const Chunk &chunk);
  uint64_t count() const { return count_; }

 private:
  void advance(const Chunk &chunk, size_t to);
  void keep(std::string_view text);
  void end_line();

  OnLine on_line_;
  uint64_t max_count_, count_ = 0;
  uint64_t done_ = 0;  // The offset in the file up to which lines are known.
  MatchingLine line_;  // The one that goes on there.
  bool has_match_ = false;
};

// In grep's bold red.
std::string with_colour(const MatchingLine &line);

}  // namespace cudalabs::search
