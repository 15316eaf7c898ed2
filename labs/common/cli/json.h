// Writes JSON.
#pragma once

#include <charconv>
#include <cmath>
#include <string>

#include "common/utf8.h"

namespace cudalabs {

class JsonObject {
 public:
  // `value` is a bool, a number, text, an object, or an optional or a range of those.
  JsonObject &add(std::string_view name, const auto &value) {
    text_ += (text_ == "{" ? "" : ", ") + text_of(name) + ": " + text_of(value);
    return *this;
  }
  const std::string &opening() const { return text_; }  // For a caller that streams more members.
  std::string text() const { return text_ + "}"; }

  template <class Value>
  static std::string text_of(const Value &value) {
    std::string text;
    char digits[32];
    if constexpr (std::same_as<Value, bool>) {
      return value ? "true" : "false";
    } else if constexpr (std::is_arithmetic_v<Value>) {
      text.assign(digits, std::to_chars(digits, std::end(digits), value).ptr);
      return std::isfinite(value) ? text : "null";
    } else if constexpr (std::convertible_to<Value, std::string_view>) {
      for (std::string_view rest = value; !rest.empty();) {
        const auto [code, length, valid] = decode_utf8(rest);
        if (code == '"' || code == '\\') text += '\\';
        std::snprintf(digits, sizeof digits, "\\u%04x", unsigned{code});
        text += is_control(code) ? digits : valid ? rest.substr(0, length) : "\ufffd";
        rest.remove_prefix(length);
      }
      return '"' + text + '"';
    } else if constexpr (std::same_as<Value, JsonObject>) {
      return value.text();
    } else if constexpr (requires { value.has_value(); }) {
      return value ? text_of(*value) : "null";
    } else {
      for (const auto &element : value) text += (text.empty() ? "" : ", ") + text_of(element);
      return '[' + text + ']';
    }
  }

 private:
  std::string text_ = "{";
};

}  // namespace cudalabs
