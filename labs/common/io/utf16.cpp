#include "common/io/utf16.h"

#include <utility>

#include "common/io/utf8.h"

namespace cudalabs {

using namespace std::string_view_literals;

std::optional<std::endian> utf16_byte_order(std::string_view start) {
  if (start.starts_with("\xff\xfe")) return std::endian::little;
  if (start.starts_with("\xfe\xff")) return std::endian::big;
  return std::nullopt;
}

bool starts_as_utf32(std::string_view start) {
  return start.starts_with("\xff\xfe\0\0"sv) || start.starts_with("\0\0\xfe\xff"sv);
}

void Utf16Decoder::append(std::string_view bytes, std::string &utf8) {
  if (bytes.empty() && (odd_byte_ || high_surrogate_ != 0)) {
    utf8 += '\xff';
    *this = Utf16Decoder(order_);
  }
  for (const unsigned char byte : bytes) {
    if (odd_byte_) {
      append_unit(order_ == std::endian::big ? *odd_byte_ << 8 | byte : byte << 8 | *odd_byte_,
                  utf8);
      odd_byte_.reset();
    } else {
      odd_byte_ = byte;
    }
  }
}

void Utf16Decoder::append_unit(char32_t unit, std::string &utf8) {
  const char32_t high = std::exchange(high_surrogate_, 0);
  const char32_t kind = unit & 0xfc00;
  if (high != 0 && kind == 0xdc00) {
    append_utf8(utf8, 0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff)));
    return;
  }
  if (high != 0 || kind == 0xdc00) utf8 += '\xff';
  if (kind == 0xd800) {
    high_surrogate_ = unit;
  } else if (kind != 0xdc00) {
    append_utf8(utf8, unit);
  }
}

}  // namespace cudalabs
