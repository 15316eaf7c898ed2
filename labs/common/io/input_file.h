// A file or a pipe to read. Errors are exceptions that name it.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/io/mapped_bytes.h"

namespace cudalabs {

class InputFile {
 public:
  // "-" is standard input.
  explicit InputFile(const std::string &path) : InputFile(path, "") {}
  // With a name for messages, unless that is empty.
  InputFile(const std::string &path, const std::string &name);

  // As messages show it.
  const std::string &name() const { return name_; }

  // Known for an ordinary file, but not for a pipe.
  std::optional<uint64_t> bytes_left() const;

  // The next bytes, left unread. There are fewer than `size` only at the end.
  std::string_view peek(size_t size);

  // Returns less than `size` only at the end.
  size_t read(void *buffer, size_t size);
  std::string read(size_t size);
  std::string read_all();

  // Reads exactly `size` of the bytes_left(), from `skipped` bytes on, and leaves them unread.
  // Several threads may do this at once.
  void read_ahead(uint64_t skipped, void *buffer, size_t size) const;
  std::optional<MappedBytes> map_ahead(uint64_t skipped, size_t size) const {
    return MappedBytes::map(fileno(file_.get()), position_ + skipped, size);
  }

 private:
  size_t read_from_system(void *buffer, size_t size);

  std::string name_;
  std::unique_ptr<FILE, int (*)(FILE *)> file_;
  std::optional<uint64_t> size_;
  uint64_t position_ = 0;
  std::string peeked_;
};

}  // namespace cudalabs
