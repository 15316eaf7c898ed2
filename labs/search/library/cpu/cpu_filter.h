// What the CPU's searches share: the number of threads, and the choice of vector instructions. For
// each instruction set, a filter tests two bytes of a keyword at 64 positions at once.
#pragma once

#include <algorithm>
#include <array>

#include "common/cpu/parts.h"
#include "common/cpu/simd.h"
#include "common/include/cudalabs/keyword.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace cudalabs::search {

// The searches prefetch in software, because the hardware's prefetcher stops at each page's end.
constexpr size_t prefetch_distance = 2048;

inline size_t threads_for(size_t positions, size_t keyword_size) {
  constexpr size_t bytes_worth_a_thread = 512 << 10;
  return threads_worth(positions, std::max(bytes_worth_a_thread, keyword_size));
}

constexpr size_t filter_width = 64;

// A position passes if, for each probe, (text[position + offset] | case_bit) == wanted.
struct Probe {
  size_t offset;
  uint8_t wanted;
  uint8_t case_bit;
};
using ProbePair = std::array<Probe, 2>;

// Each filter's `passing` returns a bit for each of the 64 positions that passes both probes.
struct PortableFilter {
  template <bool IgnoreCase>
  static uint64_t passing(const uint8_t *text, const ProbePair &probes) {
    uint8_t differences[filter_width] = {};
    for (const Probe &probe : probes) {
      for (size_t i = 0; i < filter_width; ++i) {
        differences[i] |=
            (text[probe.offset + i] | (IgnoreCase ? probe.case_bit : 0)) ^ probe.wanted;
      }
    }
    uint8_t least = UINT8_MAX;
    for (const uint8_t difference : differences) least = std::min(least, difference);
    uint64_t mask = 0;
    for (size_t i = 0; least == 0 && i < filter_width; ++i) {
      mask |= static_cast<uint64_t>(differences[i] == 0) << i;
    }
    return mask;
  }
};

#ifdef __x86_64__
struct Avx2Filter {
  template <bool IgnoreCase>
  [[TARGET_AVX2]] static uint64_t passing(const uint8_t *text, const ProbePair &probes) {
    return half<IgnoreCase>(text, probes) | half<IgnoreCase>(text + 32, probes) << 32;
  }

  template <bool IgnoreCase>
  [[TARGET_AVX2]] static uint64_t half(const uint8_t *text, const ProbePair &probes) {
    __m256i equal = _mm256_set1_epi8(-1);
    for (const Probe &probe : probes) {
      __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i *>(text + probe.offset));
      if (IgnoreCase) bytes |= _mm256_set1_epi8(probe.case_bit);
      equal &= _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(probe.wanted));
    }
    return static_cast<uint32_t>(_mm256_movemask_epi8(equal));
  }
};

struct Avx512Filter {
  template <bool IgnoreCase>
  [[TARGET_AVX512]] static uint64_t passing(const uint8_t *text, const ProbePair &probes) {
    __mmask64 equal = UINT64_MAX;
    for (const Probe &probe : probes) {
      __m512i bytes = _mm512_loadu_si512(text + probe.offset);
      if (IgnoreCase) bytes |= _mm512_set1_epi8(probe.case_bit);
      equal = _mm512_mask_cmpeq_epi8_mask(equal, bytes, _mm512_set1_epi8(probe.wanted));
    }
    return equal;
  }
};
#endif

// Calls `work` with the widest filter that the processor has, compiled for its instructions.
template <class Work>
void with_best_filter(const Work &work) {
#ifdef __x86_64__
  if (simd_level() == Simd::avx512) return compiled_for_avx512([&] { work(Avx512Filter()); });
  if (simd_level() == Simd::avx2) return compiled_for_avx2([&] { work(Avx2Filter()); });
#endif
  work(PortableFilter());
}

}  // namespace cudalabs::search
