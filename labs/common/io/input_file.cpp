#include "common/io/input_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "common/errors.h"
#include "common/io/progress.h"
#include "common/io/text.h"

namespace cudalabs {

InputFile::InputFile(const std::string &path, const std::string &name)
    : name_(path == "-" ? "standard input" : printable(name.empty() ? path : name)),
      file_(path == "-" ? stdin : std::fopen(path.c_str(), "rb"),
            [](FILE *file) { return file == stdin ? 0 : std::fclose(file); }) {
  struct stat status{};
  if (!file_ || fstat(fileno(file_.get()), &status) != 0) {
    throw BadInput(name_, ": cannot open: ", std::strerror(errno));
  }
  if (S_ISDIR(status.st_mode)) throw BadInput(name_, ": is a folder (a directory), not a file");
  // Files under /proc and /sys have no blocks, and a size that says nothing of their contents.
  if (S_ISREG(status.st_mode) && (status.st_blocks > 0 || status.st_size > 4096)) {
    size_ = status.st_size;
    position_ = std::max<off_t>(ftello(file_.get()), 0);
  }
  Progress::expect(bytes_left());
}

std::optional<uint64_t> InputFile::bytes_left() const {
  if (!size_) return std::nullopt;
  return *size_ - std::min(*size_, position_);
}

std::string_view InputFile::peek(size_t size) {
  if (const size_t held = peeked_.size(); held < size) {
    peeked_.resize(size);
    peeked_.resize(held + read_from_system(&peeked_[held], size - held));
  }
  return std::string_view(peeked_).substr(0, size);
}

size_t InputFile::read(void *buffer, size_t size) {
  auto *bytes = static_cast<char *>(buffer);
  size_t done = peeked_.copy(bytes, size);
  peeked_.erase(0, done);
  done += read_from_system(bytes + done, size - done);
  position_ += done;
  Progress::advance(done);
  return done;
}

std::string InputFile::read(size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(read(bytes.data(), size));
  return bytes;
}

std::string InputFile::read_all() {
  std::string bytes = read(bytes_left().value_or(0));
  for (std::string more; !(more = read(1 << 16)).empty();) bytes += more;
  return bytes;
}

void InputFile::read_ahead(uint64_t skipped, void *buffer, size_t size) const {
  for (size_t done = 0; done < size;) {
    const ssize_t got = pread(fileno(file_.get()), static_cast<char *>(buffer) + done, size - done,
                              static_cast<off_t>(position_ + skipped + done));
    if (got == 0) throw SystemError(name_, ": became shorter while it was being read");
    if (got < 0) throw SystemError(name_, ": cannot read: ", std::strerror(errno));
    done += got;
  }
}

size_t InputFile::read_from_system(void *buffer, size_t size) {
  if (size == 0 || std::feof(file_.get()) != 0) return 0;
  const size_t done = std::fread(buffer, 1, size, file_.get());
  if (std::ferror(file_.get()) != 0)
    throw SystemError(name_, ": cannot read: ", std::strerror(errno));
  return done;
}

}  // namespace cudalabs
