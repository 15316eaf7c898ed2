// The first stage of a search for many keywords on the CPU. Each form of it returns a bit for each
// of 64 places that passes, and reads no more than `first_stage_bytes`.
#pragma once

#include <bit>
#include <cstring>

#include "search/library/cpu_filter.h"
#include "search/library/keyword_tables.h"

namespace cudalabs::search {

inline size_t first_stage_bytes(const HashFilter &filter) {
  return filter.lag() + filter_places + 12;
}

inline uint64_t load_eight(const uint8_t *bytes) {
  uint64_t eight = 0;
  std::memcpy(&eight, bytes, sizeof eight);
  return eight;
}

template <unsigned Stride>
uint64_t passing_by_hash(PortableFilter, const uint8_t *text, const HashFilter &filter) {
  uint64_t firsts = 0;
#pragma GCC unroll 16
  for (size_t place = 0; place < filter_places; place += Stride) {
    const uint64_t sample = filter.with_case_bits(load_eight(text + filter.lag() + place));
    const HashFilter::Bits bits = filter.bits_of(sample);
    firsts |= uint64_t{bits.are_set_in(filter.words[bits.word]) % 2} << place;
  }
  return firsts * ((1 << Stride) - 1);
}

#ifdef __x86_64__
// The same on 8 samples at once, which are 4 bytes apart.
template <unsigned Stride, class Avx2OrWider>
[[TARGET_AVX2]] uint64_t passing_by_hash(Avx2OrWider, const uint8_t *text,
                                         const HashFilter &filter) {
  using Words = uint32_t __attribute__((vector_size(32), aligned(1), may_alias));
  uint64_t firsts = 0;
  for (const size_t half : {0, 32}) {
    Words tops = {};  // The top bit of each byte is that of a place.
    for (unsigned phase = 0; phase < 4; phase += Stride) {
      const uint8_t *samples = text + filter.lag() + half + phase;
      const Words low = *reinterpret_cast<const Words *>(samples) | filter.case_bits;
      const Words high = *reinterpret_cast<const Words *>(samples + 4) | filter.case_bits;
      const Words next = *reinterpret_cast<const Words *>(samples + filter.head_bits / 8);
      const Words hash = low * filter.head_factors[0] + high * filter.head_factors[1];
      const auto words = Words(_mm256_i32gather_epi32(reinterpret_cast<const int *>(filter.words),
                                                      __m256i(hash >> filter.word_shift), 4));
      const Words bits = words >> next % 32 & words >> (hash >> HashFilter::bit_shift) % 32;
      tops |= bits % 2 << (8 * phase + 7);
    }
    firsts |= uint64_t{static_cast<uint32_t>(_mm256_movemask_epi8(__m256i(tops)))} << half;
  }
  return firsts * ((1 << Stride) - 1);
}

[[TARGET_AVX2]] inline uint64_t passing_by_nibbles(Avx2Filter, const uint8_t *text,
                                                   const NibbleFilter &filter) {
  const __m256i nibble = _mm256_set1_epi8(15);
  uint64_t failing = 0;
  for (const size_t half : {0, 32}) {
    __m256i buckets = _mm256_set1_epi8(-1);
    for (const auto &[offset, low, high] : filter.probes) {
      const auto bytes =
          _mm256_loadu_si256(reinterpret_cast<const __m256i *>(text + half + offset));
      buckets &= _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(std::bit_cast<__m128i>(low)),
                                     bytes & nibble) &
                 _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(std::bit_cast<__m128i>(high)),
                                     _mm256_srli_epi16(bytes, 4) & nibble);
    }
    const uint32_t zeros = _mm256_movemask_epi8(_mm256_cmpeq_epi8(buckets, __m256i{}));
    failing |= uint64_t{zeros} << half;
  }
  return ~failing;
}

[[TARGET_AVX512]] inline uint64_t passing_by_nibbles(Avx512Filter, const uint8_t *text,
                                                     const NibbleFilter &filter) {
  const __m512i nibble = _mm512_set1_epi8(15);
  __m512i buckets = _mm512_set1_epi8(-1);
  for (const auto &[offset, low, high] : filter.probes) {
    const __m512i bytes = _mm512_loadu_si512(text + offset);
    buckets &= _mm512_shuffle_epi8(_mm512_maskz_broadcast_i32x4(-1, std::bit_cast<__m128i>(low)),
                                   bytes & nibble) &
               _mm512_shuffle_epi8(_mm512_maskz_broadcast_i32x4(-1, std::bit_cast<__m128i>(high)),
                                   _mm512_srli_epi16(bytes, 4) & nibble);
  }
  return _mm512_test_epi8_mask(buckets, buckets);
}
#endif

// Calls `work` with the quickest form for these keywords, compiled for the processor's
// instructions.
template <class Work>
void with_first_stage(const KeywordTables &tables, const Work &work) {
  with_best_filter([&]<class Filter>(Filter) {
    if constexpr (!std::same_as<Filter, PortableFilter>) {
      if (tables.automaton.keyword_count <= NibbleFilter::most_keywords) {
        return work([nibbles = tables.nibbles](const uint8_t *text) {
          return passing_by_nibbles(Filter(), text, nibbles);
        });
      }
    }
    work([hashes = tables.hashes](const uint8_t *text) {
      return hashes.stride == 4   ? passing_by_hash<4>(Filter(), text, hashes)
             : hashes.stride == 2 ? passing_by_hash<2>(Filter(), text, hashes)
                                  : passing_by_hash<1>(Filter(), text, hashes);
    });
  });
}

}  // namespace cudalabs::search
