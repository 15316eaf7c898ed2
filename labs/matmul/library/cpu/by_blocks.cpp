// Most products on the CPU are multiplied in blocks of three sizes, one for each level of storage:
// - A thread owns a block of C, of 128 by 128.
// - It copies a slab of B, which fits the L2 cache, into strips that it can read in order.
// - It keeps the sums of four rows of one strip in vector registers.
//
// Products of 64 bits are several times slower than those of 32. So if the values are small enough,
// each slab is multiplied in 32 bits, and only its sums are widened.
#include <array>
#include <cstring>
#include <vector>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "common/arithmetic.h"
#include "matmul/library/cpu/factors.h"

namespace cudalabs::matmul {
namespace {

constexpr size_t register_rows = 4, packed_rows = 16;
constexpr size_t deepest_slab = 256;
constexpr size_t block_side = 128;

// A `Lane` is the unsigned type that is multiplied.
template <class Lane>
constexpr size_t strip_columns = 64 / sizeof(Lane);

template <class Lane>
struct alignas(64) StripRow {
  Lane values[strip_columns<Lane>];
};

template <class Lane>
using Sums = std::array<StripRow<Lane>, register_rows>;

#ifdef __x86_64__
// AVX2 cannot multiply 64-bit integers, so this works with their 32-bit halves. Modulo 2^64, a b =
// low(a) low(b) + 2^32 (low(a) high(b) + high(a) low(b)). The two cross terms need only 32 bits.
// They are summed apart, and added to the rest at the end.
[[TARGET_AVX2]] Sums<uint64_t> sum_by_halves(const uint64_t *a, const StripRow<uint64_t> *strip,
                                             size_t depth) {
  using Wholes [[gnu::vector_size(32)]] = uint64_t;
  using Halves [[gnu::vector_size(32)]] = uint32_t;
  Sums<uint64_t> sums;
  for (size_t x = 0; x < strip_columns<uint64_t>; x += 4) {
    Wholes low[register_rows] = {};
    Halves crossed[register_rows] = {};
    for (size_t i = 0; i < depth; ++i) {
      const __m256i of_b =
          _mm256_load_si256(reinterpret_cast<const __m256i *>(strip[i].values + x));
      const __m256i swapped = _mm256_shuffle_epi32(of_b, _MM_SHUFFLE(2, 3, 0, 1));
      for (size_t y = 0; y < register_rows; ++y) {
        const __m256i of_a = _mm256_set1_epi64x(a[y * deepest_slab + i]);
        low[y] += reinterpret_cast<Wholes>(_mm256_mul_epu32(of_a, of_b));
        crossed[y] += reinterpret_cast<Halves>(_mm256_mullo_epi32(of_a, swapped));
      }
    }
    for (size_t y = 0; y < register_rows; ++y) {
      const auto pairs = reinterpret_cast<Wholes>(crossed[y]);
      const Wholes whole = low[y] + ((pairs + (pairs >> 32)) << 32);
      std::memcpy(sums[y].values + x, &whole, sizeof whole);
    }
  }
  return sums;
}
#endif

// The micro-kernel: four packed rows of A times one strip, with the sums in vector registers.
template <class Lane>
Sums<Lane> sum_products(const Lane *a, const StripRow<Lane> *strip, size_t depth) {
#ifdef __x86_64__
  if constexpr (sizeof(Lane) == 8) {
    if (simd_level() == Simd::avx2) return sum_by_halves(a, strip, depth);
  }
#endif
  Sums<Lane> sums = {};
  for (size_t i = 0; i < depth; ++i) {
#pragma GCC unroll 4
    for (size_t y = 0; y < register_rows; ++y) {
#pragma omp simd
      for (size_t x = 0; x < strip_columns<Lane>; ++x)
        sums[y].values[x] += a[y * deepest_slab + i] * strip[i].values[x];
    }
  }
  return sums;
}

// One thread's buffers. Past a matrix's edge they hold old values, whose sums are never written.
template <class Word, class Lane>
class BlockMultiplier {
 public:
  BlockMultiplier(const AnyProduct &product, size_t slab_depth)
      : product_(product),
        slab_depth_(slab_depth),
        pitch_(round_up(std::min(product.n, block_side), columns)),
        strips_(std::min(slab_depth, product.k) * pitch_ / columns),
        totals_(round_up(std::min(product.m, block_side), register_rows) * pitch_) {}

  void multiply(IndexRange rows, IndexRange of_b) {
    std::ranges::fill(totals_, 0);
    IndexRange{0, product_.k}.in_pieces(slab_depth_, [&](IndexRange depth) {
      for (size_t x = 0; x < of_b.size(); x += columns) {
        const IndexRange strip{of_b.begin + x, std::min(of_b.begin + x + columns, of_b.end)};
        pack(product_.b, strip, depth, strips_[x / columns * depth.size()].values, 1, columns);
      }
      rows.in_pieces(packed_rows, [&](IndexRange some) {
        pack(product_.a, some, depth, a_, deepest_slab, 1);
        vectorized(
            [&] { add_rows(some.begin - rows.begin, some.size(), of_b.size(), depth.size()); });
      });
    });
    for (size_t y = 0; y < rows.size(); ++y)
      put(product_, product_.c_at(rows.begin + y, of_b.begin), 1, &totals_[y * pitch_],
          of_b.size());
  }

 private:
  static constexpr size_t columns = strip_columns<Lane>;

  void add_rows(size_t first, size_t height, size_t width, size_t depth) {
    for (size_t row = 0; row < height; row += register_rows) {
      for (size_t column = 0; column < width; column += columns) {
        const Sums<Lane> sums =
            sum_products(a_ + row * deepest_slab, &strips_[column / columns * depth], depth);
        for (size_t y = 0; y < register_rows; ++y) {
          Word *totals = &totals_[(first + row + y) * pitch_ + column];
          for (size_t x = 0; x < columns; ++x)
            totals[x] += static_cast<std::make_signed_t<Lane>>(sums[y].values[x]);
        }
      }
    }
  }

  const AnyProduct &product_;
  size_t slab_depth_, pitch_;
  std::vector<StripRow<Lane>> strips_;
  std::vector<Word> totals_;
  Lane a_[packed_rows * deepest_slab] = {};
};

template <class Word, class Lane>
void multiply_all_blocks(const AnyProduct &product, size_t slab_depth) {
  const size_t across = ceil_div(product.n, block_side),
               blocks = ceil_div(product.m, block_side) * across;
  const auto side = [](size_t block, size_t length) {
    return IndexRange{block * block_side, std::min((block + 1) * block_side, length)};
  };
  std::atomic<size_t> next = 0;
  on_threads(threads_worth(blocks, 1), [&](size_t) {
    BlockMultiplier<Word, Lane> own(product, slab_depth);
    for (size_t block = next++; block < blocks; block = next++) {
      own.multiply(side(block / across, product.m), side(block % across, product.n));
      stop_if_interrupted();
    }
  });
}

// No value of the factor is greater in magnitude. It gives up early at 2^26 or more.
uint64_t bound_of(Factor factor, size_t rows, size_t terms) {
  constexpr size_t piece = 2048, too_large = 1 << 26;
  if (!factor.runs_along_k()) std::swap(factor.row_step, factor.k_step), std::swap(rows, terms);
  std::vector<uint64_t> of_parts(threads_worth(rows * terms, 1 << 18));
  on_threads(of_parts.size(), [&](size_t part) {
    uint64_t bits = 0, buffer[piece];
    IndexRange{0, rows}.part(part, of_parts.size()).in_pieces(1, [&](IndexRange row) {
      IndexRange{0, bits < too_large ? terms : 0}.in_pieces(piece, [&](IndexRange depth) {
        const uint64_t *values = line_of(factor, row, depth, buffer);
        bits |= vectorized([&] {
          uint64_t own = 0;
          for (size_t i = 0; i < depth.size(); ++i) own |= values[i] ^ -(values[i] >> 63);
          return own;
        });
      });
    });
    of_parts[part] = bits;
  });
  return std::min<uint64_t>(std::ranges::max(of_parts), too_large) + 1;
}

}  // namespace

template <class Word>
void multiply_by_blocks(const AnyProduct &product) {
  if constexpr (sizeof(Word) == 8) {
    constexpr size_t shallowest_slab = 32;  // In a shallower one, widening takes most of the time.
    if (std::min(product.m, product.n) >= 16) {
      const size_t depth = INT32_MAX / (bound_of(product.a, product.m, product.k) *
                                        bound_of(product.b, product.n, product.k));
      if (depth >= shallowest_slab)
        return multiply_all_blocks<Word, uint32_t>(product, std::min(depth, deepest_slab));
    }
  }
  multiply_all_blocks<Word, Word>(product, deepest_slab);
}

template void multiply_by_blocks<uint32_t>(const AnyProduct &);
template void multiply_by_blocks<uint64_t>(const AnyProduct &);

}  // namespace cudalabs::matmul
