#include "common/io/json.h"

#include <cmath>
#include <cstdio>

#include "common/io/number.h"
#include "common/io/utf8.h"

namespace cudalabs {

void JsonObject::append_real(double value) {
  members_ += std::isfinite(value) ? shortest_text(value) : "null";
}

void JsonObject::append_string(std::string_view text) {
  members_ += '"';
  while (!text.empty()) {
    const Utf8Character character = decode_utf8(text);
    text.remove_prefix(character.length);
    if (is_control(character.code)) {
      char escape[12];
      std::snprintf(escape, sizeof escape, "\\u%04x", unsigned{character.code});
      members_ += escape;
    } else {
      if (character.code == '"' || character.code == '\\') members_ += '\\';
      append_utf8(members_, character.code);
    }
  }
  members_ += '"';
}

}  // namespace cudalabs
