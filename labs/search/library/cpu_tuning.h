// How the searches on the CPU share out a text, and read it.
#pragma once

#include <omp.h>

#include <algorithm>

namespace cudalabs::search {

// The processor's own prefetching stops at the end of each page.
constexpr size_t prefetch_distance = 2048;

inline size_t threads_for(size_t places, size_t keyword_size) {
  constexpr size_t bytes_worth_a_thread = 512 << 10;
  const size_t worthwhile = places / std::max(bytes_worth_a_thread, keyword_size);
  return std::clamp<size_t>(worthwhile, 1, omp_get_max_threads());
}

}  // namespace cudalabs::search
