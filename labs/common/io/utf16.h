// Turns a stream of UTF-16 into UTF-8.
#pragma once

#include <bit>
#include <optional>
#include <string>
#include <string_view>

namespace cudalabs {

// The byte order, if `start` begins with UTF-16's byte-order mark.
std::optional<std::endian> utf16_byte_order(std::string_view start);

// Whether `start` begins with UTF-32's byte-order mark, whose first half may look like UTF-16's.
bool starts_as_utf32(std::string_view start);

// What is not valid comes out as the byte 0xff, which UTF-8 in its turn reads as one U+FFFD.
class Utf16Decoder {
 public:
  explicit Utf16Decoder(std::endian order) : order_(order) {}

  // The bytes may be cut anywhere. An empty piece ends the stream.
  void append(std::string_view bytes, std::string &utf8);

 private:
  void append_unit(char32_t unit, std::string &utf8);

  std::endian order_;
  std::optional<unsigned char> odd_byte_;
  char32_t high_surrogate_ = 0;
};

}  // namespace cudalabs
