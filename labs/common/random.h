// Seeded random numbers that are the same with every compiler and standard library.
#pragma once

#include <cstdint>
#include <string_view>

namespace cudalabs {

// SplitMix64.
class Random {
 public:
  // Each `purpose` gets a sequence of its own from the same seed.
  explicit Random(int64_t seed, std::string_view purpose = "") : state_(seed) {
    for (const unsigned char letter : purpose) state_ = next() + letter;
  }

  uint64_t next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }
  // From 0 to `bound` - 1, for a bound up to 2^32.
  uint32_t below(uint64_t bound) { return (next() >> 32) * bound >> 32; }
  // From `low` to `high`, both included.
  int64_t between(int64_t low, int64_t high) { return low + below(high - low + 1); }
  // Below 2^`max_bits`, with small sizes as likely as large ones.
  uint32_t size(unsigned max_bits) { return below(uint64_t{2} << below(max_bits)); }

 private:
  uint64_t state_;
};

}  // namespace cudalabs
