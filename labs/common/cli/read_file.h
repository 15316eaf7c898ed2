// Reads a file that an option names.
#pragma once

#include <cstring>
#include <memory>

#include "common/errors.h"

namespace cudalabs {

// "-" is standard input. Reading stops soon after `limit` bytes.
inline std::string read_file(const std::string &path, size_t limit = SIZE_MAX) {
  const auto close = [](FILE *opened) { std::fclose(opened); };
  const std::unique_ptr<FILE, decltype(close)> file(path == "-" ? nullptr
                                                                : std::fopen(path.c_str(), "rb"));
  FILE *source = path == "-" ? stdin : file.get();
  if (source == nullptr) throw BadInput(path, ": cannot open: ", std::strerror(errno));
  std::string bytes;
  for (char piece[1 << 16]; !std::feof(source) && !std::ferror(source) && bytes.size() <= limit;)
    bytes.append(piece, std::fread(piece, 1, sizeof piece, source));
  if (std::ferror(source) != 0) throw BadInput(path, ": cannot read: ", std::strerror(errno));
  return bytes;
}

}  // namespace cudalabs
