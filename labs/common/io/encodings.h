// Byte-order marks, and turning other forms of Unicode into UTF-8.
#pragma once

#include <iconv.h>

#include <bit>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace cudalabs {

constexpr std::string_view utf8_byte_order_mark = "\xef\xbb\xbf";

// The byte order, if `start` begins with UTF-16's byte-order mark.
std::optional<std::endian> utf16_byte_order(std::string_view start);

// Whether `start` begins with UTF-32's byte-order mark, whose first half may look like UTF-16's.
bool starts_as_utf32(std::string_view start);

void append_utf8(std::string &text, char32_t code);

// What is not valid comes out as the byte 0xff, which UTF-8 in its turn reads as one U+FFFD.
class Utf16Decoder {
 public:
  explicit Utf16Decoder(std::endian order);

  // The bytes may be cut anywhere. An empty piece ends the stream.
  void append(std::string_view bytes, std::string &utf8);

 private:
  std::unique_ptr<void, int (*)(iconv_t)> converter_;
  std::string unfinished_;  // The start of a character that the last piece cut off.
};

}  // namespace cudalabs
