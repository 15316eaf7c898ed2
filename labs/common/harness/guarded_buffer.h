// Memory on either backend, between guard bytes that show a write out of bounds.
#pragma once

#include "common/gpu/resources.h"
#include "common/harness/lab.h"

namespace cudalabs {

struct Guard {
  size_t bytes;  // On each side; a multiple of 256.
  std::byte value;
};

class GuardedBuffer {
 public:
  GuardedBuffer(Backend backend, size_t size, Guard guard, size_t misalignment = 0);

  std::byte *data() const { return memory_.data() + start_; }
  size_t size() const { return size_; }

  void fill(std::byte value) { fill(data(), size_, value); }
  void write(const void *source) { copy(data(), source, size_); }
  std::vector<std::byte> read() const { return read(data(), size_); }

  // These complete a sentence such as "the output ...".
  Fault find_overrun() const;
  Fault find_change_from(Bytes original) const;

 private:
  void fill(std::byte *start, size_t bytes, std::byte value);
  void copy(void *to, const void *from, size_t bytes) const;
  std::vector<std::byte> read(const std::byte *start, size_t bytes) const;

  Backend backend_;
  size_t size_;
  Guard guard_;
  size_t start_;
  Memory memory_;
};

}  // namespace cudalabs
