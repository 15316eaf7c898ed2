// Divides a thin product into pieces of work. A piece is one tile of C, over one share of K.
//
// Usually a share is all of K. If the tiles alone would leave the GPU idle, K is cut into several
// shares (split-K), which add their sums to C with atomics. Integer sums are exact in any order, so
// the result is the same every time.
#pragma once

#include "common/gpu/launch.cuh"
#include "matmul/library/arguments.h"

namespace cudalabs::matmul {

struct Piece {
  uint32_t row, column;
  uint32_t begin, end;  // Along K.
};

class Pieces {
 public:
  struct Extents {
    unsigned rows, columns;   // Of a tile.
    unsigned step;            // A share's length is a multiple of this.
    unsigned shortest_share;  // No share is much shorter than this.
  };

  // C must not be empty. K is split only as far as that gives at most `enough` pieces.
  Pieces(const AnyProduct &product, Extents extents, size_t enough)
      : extents_(extents),
        down_(ceil_div(product.m, extents.rows)),
        across_(ceil_div(product.n, extents.columns)),
        k_(product.k) {
    const bool can_clear = product.c_bytes >= 4 && product.ldc * product.c_bytes <= max_copy_pitch;
    const bool is_worth_clearing = product.k > 2 * extents.shortest_share;
    const size_t most = can_clear && is_worth_clearing ? enough / down_ / across_ : 1;
    const size_t wanted = std::max<size_t>(1, std::min(most, product.k / extents.shortest_share));
    share_ = round_up(ceil_div(k_, wanted), extents.step);
    shares_ = wanted == 1 ? 1 : ceil_div(k_, share_);
  }

  __host__ __device__ size_t count() const { return size_t{down_} * across_ * shares_; }
  __host__ __device__ bool share_tiles() const { return shares_ > 1; }

  // Clears C if several shares will add to it.
  cudaError_t prepare(const AnyProduct &product, cudaStream_t stream, size_t matrices = 1) const {
    if (!share_tiles()) return cudaSuccess;
    return cudaMemset2DAsync(product.c, product.ldc * product.c_bytes, 0,
                             product.n * product.c_bytes, matrices * product.m, stream);
  }

  // Consecutive pieces lie along a row of tiles. If C has at most 8 rows of tiles, they go down a
  // column instead, so that they read the same part of B.
  __device__ Piece operator[](uint32_t number) const {
    const uint32_t share = number / (down_ * across_), tile = number % (down_ * across_);
    const bool go_down = down_ <= 8;
    const uint32_t side = go_down ? down_ : across_;
    const uint32_t fast = tile % side, slow = tile / side;
    return {(go_down ? fast : slow) * extents_.rows, (go_down ? slow : fast) * extents_.columns,
            share * share_, min(share * share_ + share_, k_)};
  }

  // Stores a piece's sum in C, or adds it if K is split.
  template <class Int>
  __device__ void put(Int *element, std::make_unsigned_t<Int> sum) const {
    if (share_tiles()) {
      atomic_add(reinterpret_cast<decltype(sum) *>(element), sum);
    } else {
      *element = static_cast<Int>(sum);
    }
  }

  // The same by row and column. Outside C, it does nothing.
  template <class P>
  __device__ void put(const P &product, size_t row, size_t column, WordOf<P> sum) const {
    if (row < product.m && column < product.n) put(&product.c[row * product.ldc + column], sum);
  }

 private:
  Extents extents_;
  uint32_t down_, across_, k_;
  uint32_t share_, shares_;
};

}  // namespace cudalabs::matmul
