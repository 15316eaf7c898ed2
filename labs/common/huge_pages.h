// With pages of 4 KiB, the faults in a large new buffer take longer than filling it.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace cudalabs {

// Only a hint.
inline void prefer_huge_pages(void *memory, size_t bytes) {
  constexpr size_t huge_page = 2 << 20;
  const size_t skipped = -reinterpret_cast<uintptr_t>(memory) % huge_page;
  if (bytes >= skipped + huge_page)
    madvise(static_cast<char *>(memory) + skipped, bytes - skipped, MADV_HUGEPAGE);
}

// For what a string or a vector has reserved.
template <class Buffer>
void prefer_huge_pages(Buffer &buffer) {
  prefer_huge_pages(buffer.data(), buffer.capacity() * sizeof *buffer.data());
}

template <class T>
std::unique_ptr<T[]> uninitialized_array(size_t size) {
  auto array = std::make_unique_for_overwrite<T[]>(size);
  prefer_huge_pages(array.get(), size * sizeof(T));
  return array;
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
