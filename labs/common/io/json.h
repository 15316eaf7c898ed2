// Writes JSON.
#pragma once

#include <concepts>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>

namespace cudalabs {

class JsonObject {
 public:
  // `value` is a bool, a number, text, an object, or an optional or a range of those.
  template <class Value>
  JsonObject &add(std::string_view name, const Value &value) {
    if (!members_.empty()) members_ += ", ";
    append_string(name);
    members_ += ": ";
    append(value);
    return *this;
  }

  std::string text() const { return "{" + members_ + "}"; }
  // Without the closing brace, for a caller that streams further members.
  std::string opening() const { return "{" + members_; }
  std::string line() const { return text() + "\n"; }

 private:
  template <class Value>
  void append(const Value &value) {
    if constexpr (std::same_as<Value, bool>) {
      members_ += value ? "true" : "false";
    } else if constexpr (std::integral<Value>) {
      members_ += std::to_string(value);
    } else if constexpr (std::floating_point<Value>) {
      append_real(value);
    } else if constexpr (std::convertible_to<Value, std::string_view>) {
      append_string(value);
    } else if constexpr (std::same_as<Value, JsonObject>) {
      members_ += value.text();
    } else {
      static_assert(std::ranges::range<const Value>);
      members_ += '[';
      for (const auto &element : value) {
        if (members_.back() != '[') members_ += ", ";
        append(element);
      }
      members_ += ']';
    }
  }

  template <class Value>
  void append(const std::optional<Value> &value) {
    if (value) {
      append(*value);
    } else {
      members_ += "null";
    }
  }

  void append_real(double value);
  void append_string(std::string_view text);

  std::string members_;
};

}  // namespace cudalabs
