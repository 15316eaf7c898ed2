// What both GPU searches share: a thread's 64 bytes of the text in registers (its window), and a
// prefix sum across a warp. The window also has the filter for one keyword.
#pragma once

#include "common/gpu/prefix_sums.cuh"
#include "common/gpu/tiling.cuh"
#include "common/include/cudalabs/keyword.h"

namespace cudalabs::search {

// A thread marks its 64 positions in one mask. The masks of a warp are a group.
constexpr unsigned mask_bits = 64;
constexpr unsigned group_bits = warp_size * mask_bits;  // 2048 positions.

// The text, with its start rounded down to a 16-byte boundary for vector loads. A position counts
// from that boundary, `base`. The text itself lies from position `begin` up to `end`.
struct AlignedText {
  AlignedText(const uint8_t *text, size_t size)
      : begin(reinterpret_cast<uintptr_t>(text) % vector_bytes),
        end(begin + size),
        base(text - begin) {}

  size_t begin, end;
  const uint8_t *base;
};

// Returns a mask for the 64 positions from `position` on. Those in [low, high) have their bits set.
__device__ inline uint64_t bits_within(size_t position, size_t low, size_t high) {
  const auto bits_below = [&](size_t limit) {
    if (limit <= position) return uint64_t{0};
    return limit - position >= mask_bits ? UINT64_MAX : (uint64_t{1} << (limit - position)) - 1;
  };
  return bits_below(high) & ~bits_below(low);
}

// A thread's 64 bytes and the next 8, which a match near the end of the 64 reaches into.
class Window {
 public:
  // The filter compares this many bytes. A keyword that is no longer needs no other comparison.
  static constexpr unsigned filter_bytes = 8;

  // Bytes outside the text read as zero. `position` is a multiple of 64.
  __device__ Window(const AlignedText &text, size_t position) {
    const uint8_t *start = text.base + position;
    if (position >= text.begin && position + sizeof words_ <= text.end) {
      // Neighbouring loads share sectors, so these go through the L1 cache.
#pragma unroll
      for (unsigned i = 0; i < own_words; i += 4) {
        const uint4 vector = __ldg(reinterpret_cast<const uint4 *>(start + 4 * i));
        memcpy(&words_[i], &vector, sizeof vector);
      }
      const uint2 ahead = __ldg(reinterpret_cast<const uint2 *>(start + mask_bits));
      memcpy(&words_[own_words], &ahead, sizeof ahead);
    } else {
#pragma unroll
      for (unsigned i = 0; i < own_words + 2; ++i) words_[i] = edge_word(text, position + 4 * i);
    }
  }

  __device__ uint8_t byte(unsigned index) const { return words_[index / 4] >> index % 4 * 8; }

  __device__ void set_in_each_word(uint32_t bits) {
#pragma unroll
    for (uint32_t &word : words_) word |= bits;
  }

  // The 8 bytes that start at byte `index` of the window.
  __device__ uint64_t eight_bytes(unsigned index) const {
    const auto four = [&](unsigned word) {
      return index % 4 == 0 ? words_[word]
                            : __funnelshift_r(words_[word], words_[word + 1], index % 4 * 8);
    };
    return uint64_t{four(index / 4 + 1)} << 32 | four(index / 4);
  }

  // Loads a word one byte at a time, near the ends of the text, where a wide load is unsafe.
  static __device__ __noinline__ uint32_t edge_word(AlignedText text, size_t position) {
    uint32_t word = 0;
    for (unsigned i = 0; i < 4; ++i) {
      const size_t at = position + i;
      if (at >= text.begin && at < text.end) word |= text.base[at] << 8 * i;
    }
    return word;
  }

  // Sets a bit for each position that matches the keyword's first 8 bytes, or all of a shorter
  // keyword. The whole warp must call this.
  template <bool IgnoreCase>
  __device__ uint64_t filter(const Keyword &keyword) const {
    Differences differences = {};
    if (keyword.size <= 4) {
      compare<IgnoreCase, false, 0, 1, 2, 3>(keyword, differences);
    } else if (keyword.size < filter_bytes) {
      if (!compare_in_stages<IgnoreCase, false>(keyword, differences)) return 0;
    } else {
      if (!compare_in_stages<IgnoreCase, true>(keyword, differences)) return 0;
    }
    return zero_bytes(differences);
  }

 private:
  static constexpr unsigned own_words = mask_bits / 4;
  static constexpr uint32_t each_byte = 0x01010101;
  using Differences = uint32_t[own_words];  // A byte per position: 0 if all is equal so far.

  // Compares four bytes, which usually shows that the warp has no match. Then it returns false.
  // Otherwise it compares the other four. Bytes that are 4 apart need the same shift of the text,
  // so they are in the same stage.
  template <bool IgnoreCase, bool HasAll>
  __device__ bool compare_in_stages(const Keyword &keyword, Differences &differences) const {
    compare<IgnoreCase, HasAll, 0, 3, 4, 7>(keyword, differences);
    if (!__any_sync(all_lanes, has_zero_byte(differences))) return false;
    compare<IgnoreCase, HasAll, 1, 2, 5, 6>(keyword, differences);
    return true;
  }

  // Compares the keyword's bytes at `Index...` for all 64 positions, four per instruction.
  template <bool IgnoreCase, bool HasAll, unsigned... Index>
  __device__ void compare(const Keyword &keyword, Differences &differences) const {
    (add_differences<IgnoreCase, HasAll, Index>(keyword, differences), ...);
  }

  // Subtracting 1 from each byte sets the top bit of the lowest zero one.
  static __device__ bool has_zero_byte(const Differences &differences) {
    uint32_t tops = 0;
#pragma unroll
    for (const uint32_t word : differences) tops |= (word - each_byte) & ~word;
    return (tops & 0x80 * each_byte) != 0;
  }

  // Returns a mask with a bit for each byte of `differences` that is zero.
  static __device__ uint64_t zero_bytes(const Differences &differences) {
    uint32_t halves[2] = {};
#pragma unroll
    for (int w = own_words - 1; w >= 0; --w) {
      // Sets the top bit of each zero byte. The multiplication moves those four bits to the top of
      // the word, and the funnel shift moves them into the mask.
      constexpr uint32_t low_bits = 0x7f * each_byte;
      const uint32_t zeros =
          ~(((differences[w] & low_bits) + low_bits) | differences[w] | low_bits);
      halves[w / 8] = __funnelshift_l(zeros * 0x00204081, halves[w / 8], 4);
    }
    return uint64_t{halves[1]} << 32 | halves[0];
  }

  // Compares one byte of the keyword. `HasAll` says that the keyword has at least 8 bytes. A
  // shorter one may end before `Index`, and then its last byte is compared again instead.
  template <bool IgnoreCase, bool HasAll, unsigned Index>
  __device__ void add_differences(const Keyword &keyword, Differences &differences) const {
    constexpr unsigned word = Index / 4;
    const unsigned shift =
        HasAll ? Index % 4 : min(Index % 4, static_cast<unsigned>(keyword.size) - 1 - 4 * word);
    const uint8_t letter = keyword.fold(keyword.bytes[4 * word + shift]);
    const uint32_t case_bit = IgnoreCase && letter >= 'a' && letter <= 'z' ? 0x20 * each_byte : 0;
#pragma unroll
    for (unsigned w = 0; w < own_words; ++w) {
      const uint32_t four =
          Index % 4 == 0 ? words_[w + word]
                         : __funnelshift_r(words_[w + word], words_[w + word + 1], 8 * shift);
      differences[w] |= (four | case_bit) ^ letter * each_byte;
    }
  }

  uint32_t words_[own_words + filter_bytes / 4];
};

// The temporary storage for cub::DeviceScan, which needs a few bytes for each thousand items or so.
inline size_t scan_scratch_bytes(size_t items) { return round_up(4096 + items / 4, 16); }

__device__ inline unsigned bits_in_lower_lanes(uint64_t mask, unsigned &total) {
  return sum_in_lower_lanes<unsigned>(__popcll(mask), total);
}

}  // namespace cudalabs::search
