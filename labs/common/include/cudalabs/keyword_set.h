// What a search for many keywords looks for, and where it puts what it finds.
#ifndef CUDALABS_KEYWORD_SET_H
#define CUDALABS_KEYWORD_SET_H

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "status.h"

namespace cudalabs {

// A list of keywords, compiled once for any number of searches, which may run at the same time.
class KeywordSet {
 public:
  static constexpr size_t max_keywords = 100'000;
  static constexpr size_t max_total_bytes = size_t{16} << 20;

  // Takes 1 to max_keywords keywords of any bytes, 1 byte to 1 MiB each, and keeps no pointer to
  // them. `ignore_case` is of the ASCII letters. After a failure, the set is as it was.
  Status compile(const std::string_view *keywords, size_t count, bool ignore_case = false);

  // The length of the list, repeats included. It is 0 until the set is compiled.
  size_t size() const;
  // Whether keyword number `index` equals an earlier one, which then gets all their matches.
  bool is_repeat(size_t index) const;

  // The tables, as one block that holds no addresses. A search on the GPU needs a copy of it there.
  const void *data() const { return block_.data(); }
  size_t bytes() const { return block_.size(); }

 private:
  std::vector<std::byte> block_;
};

// Matches are in the order of their offsets, and those at one offset in the order of the list.
struct KeywordMatches {
  uint64_t *offsets;           // Gets the first `capacity` offsets. The rest of it is left alone.
  uint32_t *keywords;          // Likewise, each match's index in the list.
  size_t capacity;             // With 0, the search only counts, and those two may be null.
  uint64_t *total;             // Gets the number of matches, even when that is above the capacity.
  uint64_t *counts = nullptr;  // Unless null, gets that number for each keyword of the list.
};

}  // namespace cudalabs

#endif  // CUDALABS_KEYWORD_SET_H
