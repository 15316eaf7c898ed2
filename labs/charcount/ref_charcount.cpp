#include "charcount/ref_charcount.h"

#include <algorithm>

// The text is unsigned on purpose: as a plain `char`, a byte above 127 would be a negative index.
void ref_charcount(const uint8_t *text, size_t size, uint64_t counts[byte_values]) {
  std::fill_n(counts, byte_values, 0);
  for (size_t i = 0; i < size; ++i) ++counts[text[i]];
}
