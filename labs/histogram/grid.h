// A 2D array of bin IDs, laid out as alloc_2d does it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "common/errors.h"
#include "util.h"

namespace cudalabs::histogram {

// It starts as zeros. Copies of a Grid share its IDs.
class Grid {
 public:
  Grid(size_t height, size_t width) : Grid(height, width, padded_pitch(width)) {}

  Grid(size_t height, size_t width, size_t pitch)
      : rows_(alloc_2d_pitched(height, pitch, sizeof(uint32_t)), free_2d),
        height_(height),
        width_(width),
        pitch_(pitch) {
    if (!rows_) throw SystemError("out of memory for ", height, " rows of ", pitch, " IDs");
  }

  size_t height() const { return height_; }
  size_t width() const { return width_; }
  size_t pitch() const { return pitch_; }

  uint32_t **rows() const { return reinterpret_cast<uint32_t **>(rows_.get()); }
  std::span<uint32_t> row(size_t index) const { return {rows()[index], width_}; }

  // From the first ID to the last, with the padding between rows.
  std::span<uint32_t> extent() const {
    return {rows()[0], height_ == 0 ? 0 : (height_ - 1) * pitch_ + width_};
  }

 private:
  std::shared_ptr<void *> rows_;
  size_t height_, width_, pitch_;
};

}  // namespace cudalabs::histogram
