// Counts the bytes of a text on the CPU. Each thread takes an equal part of the text.
//
// A core can increment about one counter in memory per cycle. Counting pairs of bytes halves the
// number of increments. Text has few different pairs, so their counters stay in the L1 cache.
// Vector instructions detect runs of one byte, which are counted in one step. They also turn the
// counts of pairs into counts of bytes at the end.
#include "charcount/library/cpu_charcount.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "charcount/ref_charcount.h"
#include "common/cpu/parts.h"
#include "common/cpu/simd.h"

namespace {

constexpr size_t group_bytes = 128;
constexpr size_t bytes_worth_pairs = 128 << 10;
constexpr size_t round_bytes = 128 << 20;  // An interrupt can come between rounds.
constexpr size_t bytes_worth_a_thread = 512 << 10;

// Whether the whole group is one repeated byte. In such a run, each increment would have to wait
// for the one before it.
bool is_run(const uint8_t *group) {
  if (std::memcmp(group, group + group_bytes - 8, 8) != 0) return false;
  uint8_t differences = 0;
  for (size_t i = 0; i < group_bytes; ++i) differences |= group[i] ^ group[0];
  return differences == 0;
}

void add_pairs(const uint8_t *group, uint32_t *pairs) {
#pragma GCC unroll 32
  for (size_t i = 0; i < group_bytes; i += sizeof(uint32_t)) {
    uint32_t two_pairs = 0;
    std::memcpy(&two_pairs, group + i, sizeof two_pairs);
    ++pairs[two_pairs & 0xffff];
    ++pairs[two_pairs >> 16];
  }
}

// `pairs` is a 256 by 256 table. A pair counts once for the byte of its row, and once for the byte
// of its column.
void fold_pairs(const uint32_t *pairs, uint64_t *counts) {
  uint32_t columns[byte_values] = {};
  for (size_t row = 0; row < byte_values; ++row) {
    uint32_t sum = 0;
    for (size_t column = 0; column < byte_values; ++column) {
      sum += pairs[row * byte_values + column];
      columns[column] += pairs[row * byte_values + column];
    }
    counts[row] += sum;
  }
  for (size_t column = 0; column < byte_values; ++column) counts[column] += columns[column];
}

void add_bytes(const uint8_t *text, size_t size, uint64_t *counts) {
  size_t at = 0;
  while (size - at >= bytes_worth_pairs) {
    cudalabs::stop_if_interrupted();
    std::vector<uint32_t> pairs(byte_values * byte_values);
    for (const size_t end = std::min(size, at + round_bytes); at + group_bytes <= end;
         at += group_bytes) {
      if (is_run(text + at)) {
        counts[text[at]] += group_bytes;
      } else {
        add_pairs(text + at, pairs.data());
      }
    }
    fold_pairs(pairs.data(), counts);
  }
  for (; at < size; ++at) ++counts[text[at]];
}

}  // namespace

void cpu_charcount(const uint8_t *text, size_t size, uint64_t *counts) {
  const size_t threads = cudalabs::threads_worth(size, bytes_worth_a_thread);
  std::vector<std::array<uint64_t, byte_values>> parts(threads);
  cudalabs::on_threads(threads, [&](size_t part) {
    const auto own = cudalabs::IndexRange{0, size}.part(part, threads);
    cudalabs::vectorized([&] { add_bytes(text + own.begin, own.size(), parts[part].data()); });
  });
  std::fill_n(counts, byte_values, 0);
  for (const auto &part : parts) {
    for (size_t byte = 0; byte < byte_values; ++byte) counts[byte] += part[byte];
  }
}
