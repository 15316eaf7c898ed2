// The binners of the kernels that are compiled for each type. A binner maps a sample to a slot. The
// slot `bins` counts the samples that are out of range. The slot `bins + 1` counts NaN.
#pragma once

#include "common/gpu/counting/binner.h"
#include "histogram/library/binning/real_axis.h"

namespace cudalabs::histogram {

template <class T>
struct IdBinner : BinnerOf<T, false> {
  uint32_t bins;
  HOST_DEVICE uint32_t operator()(T id) const { return id < bins ? id : bins; }
  HOST_DEVICE uint32_t look_up(T id) const { return (*this)(id); }
};

template <class T>
struct IdPairBinner : BinnerOf<T, true> {
  uint32_t rows, columns;
  HOST_DEVICE uint32_t operator()(uint32_t row, uint32_t column) const {
    return row < rows && column < columns ? row * columns + column : rows * columns;
  }
};

struct PackedIdBinner : BinnerOf<uint32_t, false> {
  IdPairBinner<uint32_t> pair;
  unsigned row_shift;
  HOST_DEVICE uint32_t operator()(uint32_t id) const {
    return pair(id >> row_shift, id & ((1U << row_shift) - 1));
  }
};

template <class T>
struct RealBinner : BinnerOf<T, false> {
  using Real = std::conditional_t<fits_float<T>, float, double>;
  RealAxis<Real> axis;

  HOST_DEVICE uint32_t operator()(T value) const { return axis.bin(value); }
  HOST_DEVICE uint32_t look_up(T value) const { return axis.look_up(value); }

  uint32_t lookup_words() const { return axis.table_size() * sizeof(Real) / sizeof(uint32_t); }
  HOST_DEVICE void make_lookup(void *memory, unsigned thread, unsigned threads) {
    axis.make_table(static_cast<Real *>(memory), thread, threads);
  }
};

template <class T>
struct RealPairBinner : BinnerOf<T, true> {
  RealAxis<T> rows, columns;
  uint32_t bins;

  HOST_DEVICE uint32_t operator()(T y, T x) const {
    const uint32_t row = rows.bin(y), column = columns.bin(x);
    if (row < rows.bins() && column < columns.bins()) return row * columns.bins() + column;
    return row > rows.bins() || column > columns.bins() ? bins + 1 : bins;
  }

  HOST_DEVICE uint32_t guess(T y, T x) const {
    const uint32_t row = rows.guess(y), column = columns.guess(x);
    const uint32_t slot = column < columns.bins() ? row * columns.bins() + column : bins;
    return std::max(row, column) == unsure ? unsure : std::min(slot, uint32_t{bins});
  }

  uint32_t lookup_words() const {
    if (rows.table_size() == 0 || columns.table_size() == 0) return 0;
    return (rows.table_size() + columns.table_size()) * sizeof(T) / sizeof(uint32_t);
  }
  HOST_DEVICE void make_lookup(void *memory, unsigned thread, unsigned threads) {
    rows.make_table(static_cast<T *>(memory), thread, threads);
    columns.make_table(static_cast<T *>(memory) + rows.table_size(), thread, threads);
  }
};

}  // namespace cudalabs::histogram
