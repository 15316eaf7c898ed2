// Streams files through a variant, and adds up their counts.
#pragma once

#include "common/cli/variant.h"

namespace cudalabs::charcount {

using Counts = std::vector<uint64_t>;

// With `verify`, a count that differs from the reference's throws WrongResult.
Counts count_bytes_of(const std::vector<std::string> &paths, const Variant &variant, bool verify);

// The bins are those of utf8_count.h.
Counts count_characters_of(const std::vector<std::string> &paths, Backend backend, bool verify);

}  // namespace cudalabs::charcount
