// With pages of 4 KiB, the faults in a large new buffer take longer than filling it.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace cudalabs {

// Only a hint, for what a string or a vector has reserved.
template <class Buffer>
void prefer_huge_pages(Buffer &buffer) {
  constexpr size_t huge_page = 2 << 20;
  auto *start = reinterpret_cast<char *>(buffer.data());
  const size_t bytes = buffer.capacity() * sizeof *buffer.data();
  const size_t skipped = -reinterpret_cast<uintptr_t>(start) % huge_page;
  if (bytes >= skipped + huge_page) madvise(start + skipped, bytes - skipped, MADV_HUGEPAGE);
}

template <class Buffer>
Buffer large_buffer(size_t size, typename Buffer::value_type value = {}) {
  Buffer buffer;
  buffer.reserve(size);
  prefer_huge_pages(buffer);
  buffer.resize(size, value);
  return buffer;
}

}  // namespace cudalabs
