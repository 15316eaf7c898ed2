// Which block computes which tile of C, and in which order it multiplies the pairs of digits.
#pragma once

#include "matmul/library/load_or_zero.cuh"
#include "matmul/library/tensor/digits.cuh"

namespace cudalabs::matmul {

// A unit of work: one square tile of C, over a range of K's slices.
struct WorkTile {
  size_t row, column;
  unsigned first_slice, end_slice;
  bool is_share;  // K is split among several work tiles, so the result is added to C.

  __device__ bool is_empty() const { return first_slice == end_slice; }

  // The epilogue. The tensor cores leave a thread with two adjacent sums in every 8 columns. This
  // writes `Pairs` such pairs to row `y` of C, from column `x` on, and skips those outside C. Pair
  // i is `sum_at(i, 0)` and `sum_at(i, 1)`.
  template <unsigned Pairs, class SumAt>
  __device__ void put_row(const AnyProduct &product, size_t y, size_t x, SumAt sum_at) const {
    using Word = decltype(sum_at(0, 0));
    if (y >= product.m || x >= product.n) return;
    const unsigned columns_left = product.n - x;
    const auto put_as = [&]<class Bits>(Bits) {
      struct alignas(2 * sizeof(Bits)) Pair {
        Bits first, second;
      };
      auto *to = reinterpret_cast<Bits *>(product.c) + y * product.ldc + x;
      if (!is_share && columns_left >= 8 * Pairs - 6 &&
          reinterpret_cast<uintptr_t>(to) % sizeof(Pair) == 0) {
#pragma unroll
        for (unsigned i = 0; i < Pairs; ++i)
          *reinterpret_cast<Pair *>(to + 8 * i) = {Bits(sum_at(i, 0)), Bits(sum_at(i, 1))};
        return;
      }
      const auto put = [&](unsigned at, Word sum) {
        if constexpr (sizeof(Bits) == sizeof(Word)) {
          if (at < columns_left && is_share) atomic_add(to + at, sum);
        }
        if (at < columns_left && !is_share) to[at] = sum;
      };
#pragma unroll
      for (unsigned i = 0; i < Pairs; ++i) {
        put(8 * i, sum_at(i, 0));
        put(8 * i + 1, sum_at(i, 1));
      }
    };
    if constexpr (sizeof(Word) == 8) {
      put_as(Word{});
    } else {
      with_width<Word>(product.c_bytes, put_as);
    }
  }
};

// Hands the tiles of C to `workers` SMs or clusters, in waves of one tile each.
//
// If the last wave would leave most workers idle, its tiles are split along K into shares
// (split-K). Integer sums are exact in any order, so that changes no result. If K has more than
// `most_slices` slices, all tiles are split. A C of under 32 bits has no atomics, so none are.
class Schedule {
 public:
  Schedule(const AnyProduct &product, unsigned tile, unsigned workers, unsigned most_slices)
      : tile_(tile),
        down_(ceil_div(std::max<size_t>(product.m, 1), tile)),
        across_(ceil_div(std::max<size_t>(product.n, 1), tile)),
        slices_(slices_of(product)) {
    const unsigned tiles = down_ * across_;
    const unsigned last_wave = product.c_bytes < 4 ? 0 : tiles % workers;
    shares_ = last_wave == 0 ? 1 : std::max(1U, std::min(workers / last_wave, slices_ / 2));
    whole_tiles_ = shares_ == 1 ? tiles : tiles - last_wave;
    if (slices_ <= most_slices) return;
    shares_ = round_up(ceil_div(slices_, most_slices), tiles < workers ? shares_ : 1);
    whole_tiles_ = 0;
  }

  __host__ __device__ unsigned work_tiles() const {
    return whole_tiles_ + shared_tiles() * shares_;
  }

  // The result may be empty, since small values get fewer shares than the host has planned.
  __device__ WorkTile work_tile(unsigned number, DigitCounts digits) const {
    if (number < whole_tiles_) return whole_tile(number);
    const unsigned share = (number - whole_tiles_) / shared_tiles();
    WorkTile part = whole_tile(whole_tiles_ + (number - whole_tiles_) % shared_tiles());

    // With few digits a share is little work, and its atomics would cost more than it saves.
    constexpr unsigned shortest_share = 16;  // In slices of one pair of digits.
    const unsigned pairs = min(digits.a * digits.b, 10U);
    const unsigned shares = max(1U, min(shares_, slices_ * pairs / shortest_share));
    part.first_slice = size_t{slices_} * min(share, shares) / shares;
    part.end_slice = size_t{slices_} * min(share + 1, shares) / shares;
    part.is_share = shares > 1;
    return part;
  }

  // Tiles of C that are split along K must be cleared first. This many blocks each call `clear`.
  unsigned clearing_blocks() const { return shared_tiles() * (tile_ / clearing_rows); }

  template <class Word>
  __device__ void clear(const AnyProduct &product, unsigned block) const {
    const WorkTile shared = whole_tile(whole_tiles_ + block % shared_tiles());
    const size_t first_row = shared.row + block / shared_tiles() * clearing_rows;
    for (unsigned y = threadIdx.x / warp_size; y < clearing_rows; y += blockDim.x / warp_size) {
      for (unsigned x = threadIdx.x % warp_size; x < tile_; x += warp_size) {
        if (first_row + y < product.m && shared.column + x < product.n)
          *reinterpret_cast<Word *>(product.c_at(first_row + y, shared.column + x)) = 0;
      }
    }
  }

 private:
  static constexpr unsigned clearing_rows = 64;

  __host__ __device__ unsigned shared_tiles() const { return down_ * across_ - whole_tiles_; }

  // Tiles are numbered down the columns of bands that are 8 tiles high. So a wave covers a nearly
  // square part of C, and its tiles share their operands in the L2 cache.
  __device__ WorkTile whole_tile(unsigned number) const {
    constexpr unsigned band = 8;
    const unsigned first_row = number / (band * across_) * band;
    const unsigned rows = min(band, down_ - first_row);
    const unsigned within = number % (band * across_);
    return {size_t{first_row + within % rows} * tile_, size_t{within / rows} * tile_, 0, slices_,
            false};
  }

  unsigned tile_, down_, across_, slices_;
  unsigned whole_tiles_, shares_;
};

// Iterates over the steps of a work tile. A step is one slice of one pair of digits. The steps go
// level by level, in the order that levels.cuh explains.
template <class Word>
class Steps {
 public:
  __device__ Steps(DigitCounts digits, const WorkTile &work)
      : digits_(digits),
        first_slice_(work.first_slice),
        end_slice_(work.end_slice),
        slice_(first_slice_) {
    start_level(goes_up ? 0 : top_level());
  }

  __device__ bool done() const { return goes_up ? level_ > top_level() : level_ < 0; }
  __device__ int level() const { return level_; }
  __device__ int top_level() const { return min(digits_.a + digits_.b - 2, digits_.c - 1); }
  __device__ const int8_t *a(const Digits &digits, size_t row) const {
    return digits.a.at(a_digit_, slice_, row);
  }
  __device__ const int8_t *b(const Digits &digits, size_t column) const {
    return digits.b.at(level_ - a_digit_, slice_, column);
  }

  // Moves to the next step. Returns false if that ends a level.
  __device__ bool advance() {
    if (++slice_ < end_slice_) return true;
    slice_ = first_slice_;
    if (++a_digit_ <= min(level_, static_cast<int>(digits_.a) - 1)) return true;
    start_level(goes_up ? level_ + 1 : level_ - 1);
    return false;
  }

 private:
  static constexpr bool goes_up = sizeof(Word) == sizeof(uint64_t);

  __device__ void start_level(int level) {
    level_ = level;
    a_digit_ = max(0, level + 1 - static_cast<int>(digits_.b));
  }

  DigitCounts digits_;
  unsigned first_slice_, end_slice_, slice_;
  int level_ = 0;  // i + j.
  int a_digit_ = 0;
};

}  // namespace cudalabs::matmul
