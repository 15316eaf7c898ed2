// Rules out most places of a text before the automaton sees them, in two stages of hashing.
//
// 1. Every `stride` bytes, a sample of the text is looked up in a Bloom filter. That holds each
//    keyword at `stride` shifts, so one sample answers for as many places.
// 2. At a place that is left, a second table says how long a keyword there can be: its reach. The
//    automaton then needs only that many bytes.
#pragma once

#include <algorithm>

#include "common/gpu/host_device.h"
#include "search/library/automaton.h"

namespace cudalabs::search {

// Both stages take 8 bytes of the text as one number.
struct HashFilter {
  // A sample answers for the places from this many bytes before it.
  constexpr uint32_t lag() const { return anchor + stride - 1; }

  constexpr uint64_t with_case_bits(uint64_t eight) const {
    return eight | uint64_t{case_bits} << 32 | case_bits;
  }

  // The hash of a sample's head picks a word and one of its bits, and the next byte picks another.
  // So a keyword that ends with the head can set every bit, and longer ones still lose nothing.
  struct Bits {
    uint32_t word, first, second;  // Of the last two, only the low 5 bits count.

    // Bit 0 of the result says whether the sample passes. The others mean nothing.
    HOST_DEVICE uint32_t are_set_in(uint32_t value) const {
#ifdef __CUDA_ARCH__
      return __funnelshift_r(value, value, first) & __funnelshift_r(value, value, second);
#else
      return value >> first % 32 & value >> second % 32;
#endif
    }
  };
  static constexpr unsigned bit_shift = 12;  // Just below the widest index.
  // The sample has its case bits set.
  constexpr Bits bits_of(uint64_t sample) const {
    const uint32_t hash = static_cast<uint32_t>(sample) * head_factors[0] +
                          static_cast<uint32_t>(sample >> 32) * head_factors[1];
    return {hash >> word_shift, hash >> bit_shift, static_cast<uint32_t>(sample >> head_bits)};
  }

  struct alignas(4) Slot {
    uint16_t tags;   // A bit for each key that is here, by more of its hash.
    uint16_t reach;  // The greatest value stands for the longest keyword.
  };
  // One short keyword must not shorten the keys of all the others. So keys come in a few sizes, and
  // a keyword has the longest that it can.
  static constexpr unsigned most_tiers = 4;
  constexpr uint64_t hash_of(uint64_t key, unsigned tier) const {
    return with_case_bits(key) * key_factors[tier];
  }
  constexpr uint32_t tag_of(uint64_t hash) const { return 1U << (hash >> (slot_shift - 4)) % 16; }

  // `key` is from `anchor` bytes after the place. 0 means that no keyword starts there.
  constexpr uint32_t reach(uint64_t key) const {
    uint32_t most = 0;
    for (unsigned tier = 0; tier < most_tiers && tier < tiers; ++tier) {
      const uint64_t hash = hash_of(key, tier);
      const Slot slot = slots[hash >> slot_shift];
      most = std::max<uint32_t>(most, (slot.tags & tag_of(hash)) == 0 ? 0 : slot.reach);
    }
    return most == UINT16_MAX ? longest : most;
  }

  uint32_t shortest, longest;
  uint32_t stride;     // 1, 2 or 4.
  uint32_t anchor;     // The bytes that are skipped, because all keywords start with them.
  uint32_t case_bits;  // Set in every byte, if case is ignored.
  // A factor ends in a zero byte for each byte that is not looked at, which the product then loses.
  uint32_t head_bits, head_factors[2];
  uint32_t tiers;
  uint64_t key_factors[most_tiers];
  uint32_t word_shift, slot_shift;  // The top bits of a hash are the index.
  const uint32_t *words;
  const Slot *slots;
};

// Builds a filter, and owns the arrays that it points to.
struct BuiltHashFilter : HashFilter {
  BuiltHashFilter(KeywordList keywords, bool ignore_case);
  BuiltHashFilter(const BuiltHashFilter &) = delete;
  BuiltHashFilter &operator=(const BuiltHashFilter &) = delete;

  std::vector<uint32_t> own_words;
  std::vector<Slot> own_slots;

 private:
  void choose_bytes(KeywordList keywords);
  void add(std::string_view keyword);

  std::vector<uint32_t> key_sizes_;  // Of each tier, rising.
};

}  // namespace cudalabs::search
