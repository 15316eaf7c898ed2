// What a search accepts, on any backend.
#pragma once

#include "common/arguments.h"
#include "common/include/cudalabs/keyword.h"

namespace cudalabs::search {

// Null if all is well.
inline const char *find_flaw(const uint8_t *text, size_t size, Keyword keyword, Matches matches) {
  if (!is_valid_array(text, size)) return "the text is null, or takes more than 500 GiB";
  if (keyword.bytes == nullptr || keyword.size == 0 || keyword.size > Keyword::max_size) {
    return "the keyword must have 1 byte to 1 MiB";
  }
  const bool has_output = is_valid_array(matches.total, 1) &&
                          (matches.capacity == 0 || is_valid_array(matches.offsets, 1));
  return has_output ? nullptr : "the total or the offsets are null or misaligned";
}

}  // namespace cudalabs::search
