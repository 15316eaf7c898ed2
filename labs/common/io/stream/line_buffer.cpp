#include "common/io/stream/line_buffer.h"

#include <algorithm>
#include <utility>

#include "common/errors.h"
#include "common/huge_pages.h"
#include "common/io/stream/encodings.h"

namespace cudalabs {
namespace {

constexpr size_t read_bytes = 128 << 10;

// In UTF-16 without a byte-order mark, every other byte of ASCII text is zero.
InputFile as_utf8(InputFile file) {
  const std::string start(file.peek(64));
  const auto is_ascii_at = [&](size_t parity) {
    for (size_t i = 0; i < start.size(); ++i) {
      const char byte = start[i];
      const bool is_text =
          (byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\r' || byte == '\t';
      if (i % 2 == parity ? !is_text : byte != 0) return false;
    }
    return start.size() >= 4;
  };
  if (is_ascii_at(0) || is_ascii_at(1)) return decoded_utf16(std::move(file), is_ascii_at(1));
  return without_byte_order_mark(std::move(file));
}

}  // namespace

LineBuffer::LineBuffer(InputFile file, const char *advice_if_binary)
    : file_(as_utf8(std::move(file))), advice_if_binary_(advice_if_binary) {}

bool LineBuffer::extend() {
  text_.erase(0, begin_);
  end_ -= std::exchange(begin_, 0);
  while (true) {
    const size_t fresh = std::max(text_.size(), size_t{1}) - 1;  // The last byte may be a \r.
    if (!read_more()) {
      if (text_.ends_with('\x1a')) text_.pop_back();  // The end-of-file mark of DOS.
      if (text_.size() == end_) return false;
      if (!text_.ends_with('\n')) text_ += '\n';
    }
    if (text_.find('\0', fresh) != std::string::npos) {
      throw BadInput(name(), ": is binary data, not text or a known format; ", advice_if_binary_);
    }
    if (text_.find('\r', fresh) != std::string::npos) {
      for (size_t i = fresh; i + 1 < text_.size(); ++i) {  // Old Macs end a line with \r alone.
        if (text_[i] == '\r' && text_[i + 1] != '\n' && text_[i + 1] != '\r') text_[i] = '\n';
      }
    }
    const size_t from = std::max(fresh, end_);
    if (text_.find('\n', from) != std::string::npos) {
      end_ = text_.rfind('\n') + 1;
      return true;
    }
  }
}

bool LineBuffer::read_more() {
  // A line this long is probably the whole file, so room is reserved for all of it. Memory that is
  // never written costs nothing.
  if (text_.size() > 8 * read_bytes && text_.capacity() < text_.size() + read_bytes) {
    text_.reserve(text_.size() + std::min<uint64_t>(file_.bytes_left().value_or(0), 1 << 30) + 1);
    prefer_huge_pages(text_.data(), text_.capacity());
  }
  const std::string bytes = file_.read(read_bytes);
  text_ += bytes;
  return !bytes.empty();
}

}  // namespace cudalabs
