// Cuts a product into pieces: tiles of C, and shares of K where the tiles alone would leave the GPU
// idle. Integer sums are exact in any order, so atomics give the same result every time.
#pragma once

#include "common/gpu/launch.cuh"
#include "matmul/library/any_product.h"

namespace cudalabs::matmul {

struct Piece {
  uint32_t row, column;
  uint32_t begin, end;  // Along K.
};

class Pieces {
 public:
  struct Shape {
    unsigned rows, columns;
    unsigned step;            // A share is a multiple of this,
    unsigned shortest_share;  // and at least about this long.
  };

  // C is not empty. There are no more than `enough` pieces, unless there are more tiles.
  template <class P>
  Pieces(const P &product, Shape shape, size_t enough)
      : shape_(shape),
        down_(ceil_div(product.m, shape.rows)),
        across_(ceil_div(product.n, shape.columns)),
        k_(product.k) {
    const bool can_clear = product.ldc * sizeof(Word<P>) <= max_copy_pitch;
    const bool is_worth_clearing = product.k > 2 * shape.shortest_share;
    const size_t most = can_clear && is_worth_clearing ? enough / down_ / across_ : 1;
    const size_t wanted = std::max<size_t>(1, std::min(most, product.k / shape.shortest_share));
    share_ = round_up(ceil_div(k_, wanted), shape.step);
    shares_ = wanted == 1 ? 1 : ceil_div(k_, share_);
  }

  __host__ __device__ size_t count() const { return size_t{down_} * across_ * shares_; }
  __host__ __device__ bool share_tiles() const { return shares_ > 1; }

  // Shares add to C, so it must start as zero.
  template <class P>
  cudaError_t prepare(const P &product, cudaStream_t stream) const {
    if (!share_tiles()) return cudaSuccess;
    return cudaMemset2DAsync(product.c, product.ldc * sizeof(Word<P>), 0,
                             product.n * sizeof(Word<P>), product.m, stream);
  }

  // Neighbours lie along the rows of C, unless it has few. Then they share their part of B.
  __device__ Piece operator[](uint32_t number) const {
    const uint32_t share = number / (down_ * across_), tile = number % (down_ * across_);
    const bool go_down = down_ <= 8;
    const uint32_t side = go_down ? down_ : across_;
    const uint32_t fast = tile % side, slow = tile / side;
    return {(go_down ? fast : slow) * shape_.rows, (go_down ? slow : fast) * shape_.columns,
            share * share_, min(share * share_ + share_, k_)};
  }

  template <class Int>
  __device__ void put(Int *element, std::make_unsigned_t<Int> sum) const {
    if (share_tiles()) {
      atomic_add(reinterpret_cast<decltype(sum) *>(element), sum);
    } else {
      *element = static_cast<Int>(sum);
    }
  }

  // Outside C, this does nothing.
  template <class P>
  __device__ void put(const P &product, size_t row, size_t column, Word<P> sum) const {
    if (row < product.m && column < product.n) put(&product.c[row * product.ldc + column], sum);
  }

 private:
  Shape shape_;
  uint32_t down_, across_, k_;
  uint32_t share_, shares_;
};

}  // namespace cudalabs::matmul
