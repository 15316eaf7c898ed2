// Bytes that a problem works on: its own, or a view of someone else's.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace cudalabs {

using Text = std::span<const uint8_t>;

inline Text as_text(std::string_view letters) {
  return {reinterpret_cast<const uint8_t *>(letters.data()), letters.size()};
}

// Copies of a TextBlock share its bytes.
class TextBlock {
 public:
  explicit TextBlock(std::string owned)
      : owner_(std::make_shared<const std::string>(std::move(owned))), text_(as_text(*owner_)) {}
  explicit TextBlock(Text borrowed) : text_(borrowed) {}

  Text text() const { return text_; }
  const uint8_t *data() const { return text_.data(); }
  size_t size() const { return text_.size(); }

 private:
  std::shared_ptr<const std::string> owner_;
  Text text_;
};

}  // namespace cudalabs
