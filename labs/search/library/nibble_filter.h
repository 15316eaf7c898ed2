// The CPU's first stage for a few keywords, which tests 4 of their bytes at 64 places at once.
//
// The keywords are dealt into 8 buckets, a bit for each. A byte shuffle looks up half of every byte
// in a table of 16, and gets the buckets that allow it. A place passes if one bucket allows all.
#pragma once

#include "search/library/hash_filter.h"

namespace cudalabs::search {

struct NibbleFilter {
  // With more, so many places pass that hashing is quicker.
  static constexpr size_t most_keywords = 32;

  NibbleFilter() = default;
  // The probes are spread over the bytes of the second stage's key.
  NibbleFilter(KeywordList keywords, const HashFilter &hashes) {
    const size_t last = std::min(hashes.shortest - hashes.anchor, 8U) - 1;
    for (size_t i = 0; i < std::size(probes); ++i) {
      Probe &probe = probes[i];
      probe.offset = hashes.anchor + last * i / (std::size(probes) - 1);
      for (size_t index = 0; index < keywords.size(); ++index) {
        const uint8_t byte = keywords[index][probe.offset], bucket = 1 << index % 8;
        probe.low[byte % 16] |= bucket;
        probe.high[byte / 16] |= bucket;
        probe.high[static_cast<uint8_t>(byte ^ hashes.case_bits) / 16] |= bucket;
      }
    }
  }

  struct Probe {
    uint32_t offset;
    uint8_t low[16], high[16];
  } probes[4] = {};
};

}  // namespace cudalabs::search
