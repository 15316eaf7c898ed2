// Seeded random numbers that are the same with every compiler and standard library.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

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

// Calls `fill(begin, end, random)` on blocks that cover 0 to `size`. Each block has a generator of
// its own, so the result does not depend on the number of threads.
template <class Fill>
void for_each_seeded_block(size_t size, Random &random, const Fill &fill) {
  constexpr size_t block = 1 << 18;
  const auto seed = static_cast<int64_t>(random.next());
#pragma omp parallel for if (size > block)
  for (size_t begin = 0; begin < size; begin += block) {
    Random block_random(seed, std::to_string(begin));
    fill(begin, std::min(begin + block, size), block_random);
  }
}

}  // namespace cudalabs
