// A view of a text, as unsigned bytes.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace cudalabs {

using Text = std::span<const uint8_t>;

inline Text as_text(std::string_view letters) {
  return {reinterpret_cast<const uint8_t *>(letters.data()), letters.size()};
}

}  // namespace cudalabs
