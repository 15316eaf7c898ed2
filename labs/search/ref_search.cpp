#include "search/ref_search.h"

void ref_search(const uint8_t *text, size_t size, Keyword keyword, Matches matches) {
  uint64_t total = 0;
  for (size_t offset = 0; offset < keyword.places_in(size); ++offset) {
    if (!keyword.starts_at(text + offset)) continue;
    if (total < matches.capacity) matches.offsets[total] = offset;
    ++total;
  }
  *matches.total = total;
}
