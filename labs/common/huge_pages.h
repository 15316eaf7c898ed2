// With pages of 4 KiB, the faults in a large new buffer take longer than filling it.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace cudalabs {

// Only a hint.
inline void prefer_huge_pages(void *memory, size_t bytes) {
  constexpr size_t huge_page = 2 << 20;
  const size_t skipped = -reinterpret_cast<uintptr_t>(memory) % huge_page;
  if (bytes >= skipped + huge_page)
    madvise(static_cast<char *>(memory) + skipped, bytes - skipped, MADV_HUGEPAGE);
}

template <class Buffer>
Buffer large_buffer(size_t size, typename Buffer::value_type value = {}) {
  Buffer buffer;
  buffer.reserve(size);
  prefer_huge_pages(buffer.data(), size * sizeof value);
  buffer.resize(size, value);
  return buffer;
}

}  // namespace cudalabs
