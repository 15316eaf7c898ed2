// The classic lab's input: a random walk over the bins, in a padded 2D array.
#pragma once

#include <memory>
#include <numbers>

#include "common/errors.h"
#include "ref_2dhisto.h"
#include "util.h"

namespace cudalabs::histogram {

// `height` rows of `width` IDs, `pitch` IDs apart. It starts as zeros, and copies share its IDs.
struct Grid {
  size_t height, width, pitch = padded_pitch(width);
  std::shared_ptr<void *> memory{alloc_2d_pitched(height, pitch, sizeof(uint32_t)), free_2d};

  uint32_t **rows() const {
    if (!memory) throw SystemError("out of memory for ", height, " rows of ", pitch, " IDs");
    return reinterpret_cast<uint32_t **>(memory.get());
  }
  std::span<uint32_t> row(size_t y) const { return {rows()[y], width}; }
  // From the first ID to the last, with the padding between rows.
  uint32_t *data() const { return *rows(); }
  size_t size() const { return height ? (height - 1) * pitch + width : 0; }
};

// The same IDs from the same seed as every copy of the classic lab.
inline Grid classic_input(size_t height, size_t width, int64_t seed, int columns = HISTO_WIDTH,
                          int rows = HISTO_HEIGHT, int log = HISTO_LOG) {
  uint64_t state = static_cast<uint64_t>(seed) << 16 | 0x330e;  // As srand48 and drand48.
  const auto draw = [&] { return (state = (state * 0x5deece66d + 0xb) % (1ULL << 48)) * 0x1p-48; };
  const auto move = [&](int position, int spread, int size) {
    using std::numbers::sqrt2;
    const double u = draw(), v = draw();  // Another order of multiplying would round differently.
    const int distance = (u - 0.5) * (v - 0.5) * 4.0 * sqrt2 * sqrt2 * spread;
    return std::clamp(position + distance, 0, size - 1);
  };
  const auto step_from = [&](int id) {
    const int column = move(id % (1 << log), 2, columns);
    return column | move(id >> log, 6, rows) << log;
  };
  const Grid grid{height, width};
  for (size_t y = 0; y < height && width > 0; ++y) {
    const std::span<uint32_t> row = grid.row(y);
    row[0] = y == 0 ? columns / 2 | rows / 2 << log : step_from(grid.row(y - 1)[0]);
    for (size_t x = 1; x < width; ++x) row[x] = step_from(row[x - 1]);
  }
  return grid;
}

}  // namespace cudalabs::histogram
