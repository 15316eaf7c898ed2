// UTF-8, one character at a time. What takes no string works in device code too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace cudalabs {

constexpr char32_t replacement_character = 0xfffd;
constexpr std::string_view utf8_byte_order_mark = "\xef\xbb\xbf";

constexpr bool is_control(char32_t code) { return code < 0x20 || (code >= 0x7f && code < 0xa0); }

constexpr bool is_continuation(uint8_t byte) { return (byte & 0xc0) == 0x80; }

struct Utf8Character {
  char32_t code;
  unsigned length;
  bool valid;
};

// Decodes the character that starts `size` bytes, of which there is at least one. The longest
// prefix that could have begun a character becomes one U+FFFD, as Unicode recommends.
constexpr Utf8Character decode_utf8(const uint8_t *bytes, size_t size) {
  const uint8_t lead = bytes[0];
  if (lead < 0x80) return {lead, 1, true};
  if (lead < 0xc2 || lead > 0xf4) return {replacement_character, 1, false};

  const unsigned length = 2 + (lead >= 0xe0 ? 1 : 0) + (lead >= 0xf0 ? 1 : 0);
  // Narrower limits on the second byte rule out overlong forms, surrogates and codes too large.
  uint8_t low = 0x80;
  uint8_t high = 0xbf;
  if (lead == 0xe0) low = 0xa0;
  if (lead == 0xf0) low = 0x90;
  if (lead == 0xed) high = 0x9f;
  if (lead == 0xf4) high = 0x8f;

  char32_t code = lead & (0x7f >> length);
  for (unsigned i = 1; i < length; ++i) {
    if (i == size || bytes[i] < low || bytes[i] > high) return {replacement_character, i, false};
    code = code << 6 | (bytes[i] & 0x3f);
    low = 0x80;
    high = 0xbf;
  }
  return {code, length, true};
}

// The first place from `at` on where a character starts, as decoding from byte 0 would find it.
constexpr size_t next_utf8_start(const uint8_t *bytes, size_t size, size_t at) {
  if (at >= size) return size;
  for (size_t back = 1; back <= 3 && back <= at; ++back) {
    const size_t lead = at - back;
    if (is_continuation(bytes[lead])) continue;
    const size_t end = lead + decode_utf8(bytes + lead, size - lead).length;
    return end > at ? end : at;
  }
  return at;
}

inline Utf8Character decode_utf8(std::string_view text) {
  return decode_utf8(reinterpret_cast<const uint8_t *>(text.data()), text.size());
}

inline void append_utf8(std::string &text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const int tail = 1 + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
  text += static_cast<char>(0xff80 >> tail | code >> 6 * tail);
  for (int i = tail - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
}

}  // namespace cudalabs
