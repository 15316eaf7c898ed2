// How a small matrix is spread over the registers of a warp, for the tensor cores.
#pragma once

#include <algorithm>

#include "simulator/program/lanes.h"
#include "simulator/ptx/type.h"

namespace cudalabs::sim {

// The matrix is cut into tiles of 8 rows, which go down first and then across. Four lanes share a
// row of a tile, and each has a run of it. B is taken as its transpose. That is the layout of mma;
// that of wmma is left open, and here it is the same.
struct Fragment {
  Type element;
  unsigned rows, columns;
  bool is_sum;

  unsigned per_register() const { return std::max(1, 32 / element.bits); }
  unsigned run() const { return is_sum ? 2 : per_register(); }
  unsigned registers() const { return rows * columns / warp_size / per_register(); }
  Type register_type() const { return u32.with_bits(std::max<unsigned>(element.bits, 32)); }

  // Of a lane's element number `i`. Spare elements repeat the first ones.
  unsigned row(unsigned lane, unsigned i) const { return lane / 4 + i / run() % (rows / 8) * 8; }
  unsigned column(unsigned lane, unsigned i) const {
    return (lane % 4 * run() + i % run() + i / run() / (rows / 8) * 4 * run()) % columns;
  }
};

}  // namespace cudalabs::sim
