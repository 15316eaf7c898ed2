#include "common/io/encodings.h"

#include <cerrno>
#include <cstring>

#include "common/errors.h"

namespace cudalabs {
namespace {

iconv_t converter_from(const char *encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) != -1) return converter;
  throw SystemError("iconv cannot read ", encoding, ": ", std::strerror(errno));
}

}  // namespace

std::optional<std::endian> utf16_byte_order(std::string_view start) {
  if (start.starts_with("\xff\xfe")) return std::endian::little;
  if (start.starts_with("\xfe\xff")) return std::endian::big;
  return std::nullopt;
}

bool starts_as_utf32(std::string_view start) {
  using namespace std::string_view_literals;
  return start.starts_with("\xff\xfe\0\0"sv) || start.starts_with("\0\0\xfe\xff"sv);
}

void append_utf8(std::string &text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const int tail = 1 + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
  text += static_cast<char>(0xff80 >> tail | code >> 6 * tail);
  for (int i = tail - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
}

Utf16Decoder::Utf16Decoder(std::endian order)
    : converter_(converter_from(order == std::endian::big ? "UTF-16BE" : "UTF-16LE"), iconv_close) {
}

void Utf16Decoder::append(std::string_view bytes, std::string &utf8) {
  if (bytes.empty() && !unfinished_.empty()) {
    utf8 += '\xff';
    unfinished_.clear();
  }
  unfinished_ += bytes;
  char *from = unfinished_.data();
  size_t bytes_left = unfinished_.size();
  size_t space_left = bytes_left / 2 * 3;
  utf8.resize(utf8.size() + space_left);
  char *to = utf8.data() + utf8.size() - space_left;
  while (iconv(converter_.get(), &from, &bytes_left, &to, &space_left) == SIZE_MAX &&
         errno == EILSEQ) {  // Half of a surrogate pair.
    *to++ = '\xff';
    --space_left;
    from += 2;
    bytes_left -= 2;
  }
  utf8.resize(utf8.size() - space_left);
  unfinished_.erase(0, unfinished_.size() - bytes_left);
}

}  // namespace cudalabs
