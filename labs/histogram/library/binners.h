// The general histogram's binners. The slot `bins` counts what is out of range, and `bins + 1`
// counts NaN.
#pragma once

#include "common/gpu/counting/binner.h"
#include "histogram/library/even_bins.h"

namespace cudalabs::histogram {

template <class T>
struct IdBinner : BinnerOf<T, false> {
  uint32_t bins;
  HOST_DEVICE uint32_t operator()(uint32_t id) const { return id < bins ? id : bins; }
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

constexpr bool is_nan(double value) { return value != value; }  // NOLINT(misc-redundant-expression)

template <class T>
struct RealBinner : BinnerOf<T, false> {
  EvenBins axis;
  uint32_t bins;
  HOST_DEVICE uint32_t operator()(double value) const {
    if (axis.contains(value)) return axis.bin(value);
    return is_nan(value) ? bins + 1 : bins;
  }
};

template <class T>
struct RealPairBinner : BinnerOf<T, true> {
  EvenBins rows, columns;
  uint32_t row_bins, bins;
  HOST_DEVICE uint32_t operator()(double y, double x) const {
    if (rows.contains(y) && columns.contains(x)) return rows.bin(y) * row_bins + columns.bin(x);
    return is_nan(y) || is_nan(x) ? bins + 1 : bins;
  }
};

inline SampleRows rows_of(const Samples &samples) {
  return {samples.values, samples.paired, samples.width, samples.height, samples.pitch};
}

template <class T, class Work>
auto with_binner_of(const Samples &samples, const Binning &binning, const Work &work) {
  const auto bins = static_cast<uint32_t>(binning.bins());
  const Axis &rows = binning.rows;
  const Axis &columns = binning.columns;
  if constexpr (std::is_floating_point_v<T>) {
    if (samples.paired == nullptr)
      return work(RealBinner<T>{{}, {columns, sizeof(T) == sizeof(float)}, bins});
    return work(RealPairBinner<T>{{}, {rows, false}, {columns, false}, columns.bins, bins});
  } else {
    if (samples.paired == nullptr) return work(IdBinner<T>{{}, bins});
    return work(IdPairBinner<T>{{}, rows.bins, columns.bins});
  }
}

// Calls `work` with the binner that suits the arguments.
template <class Work>
auto with_binner(const Samples &samples, const Binning &binning, const Work &work) {
  const uint32_t rows = binning.rows.bins;
  const uint32_t columns = binning.columns.bins;
  // Where the columns fill their bits, a packed ID is the number of its bin already.
  if (samples.paired == nullptr && rows > 1 && columns != 1U << binning.row_shift) {
    return work(PackedIdBinner{{}, {{}, rows, columns}, binning.row_shift});
  }
  return with_sample_type(samples.type, [&](auto zero) {
    return with_binner_of<decltype(zero)>(samples, binning, work);
  });
}

}  // namespace cudalabs::histogram
