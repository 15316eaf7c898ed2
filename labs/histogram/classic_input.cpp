#include "histogram/classic_input.h"

#include <algorithm>
#include <numbers>

namespace cudalabs::histogram {
namespace {

// The sequence of POSIX drand48 after srand48(seed), without its global state.
class Drand48 {
 public:
  explicit Drand48(int64_t seed) : state_(static_cast<uint64_t>(seed) << 16 | 0x330e) {}

  double next() {
    state_ = (state_ * 0x5deece66d + 0xb) % (uint64_t{1} << 48);
    return static_cast<double>(state_) * 0x1p-48;
  }

 private:
  uint64_t state_;
};

// The order of the multiplications is part of the format: another order rounds differently.
uint32_t move(uint32_t position, int spread, int size, Drand48 &random) {
  using std::numbers::sqrt2;
  const double u = random.next();
  const double v = random.next();
  const auto distance = static_cast<int>((u - 0.5) * (v - 0.5) * 4.0 * sqrt2 * sqrt2 * spread);
  return std::clamp(static_cast<int>(position) + distance, 0, size - 1);
}

uint32_t step_from(uint32_t id, BinLayout bins, Drand48 &random) {
  const uint32_t low = move(id % (1U << bins.log), 2, bins.width, random);
  const uint32_t high = move(id >> bins.log, 6, bins.height, random);
  return low | high << bins.log;
}

}  // namespace

Grid classic_input(size_t height, size_t width, int64_t seed, BinLayout bins) {
  const uint32_t middle = bins.width / 2 | bins.height / 2 << bins.log;
  Drand48 random(seed);
  Grid grid(height, width);
  for (size_t y = 0; y < height && width > 0; ++y) {
    const std::span<uint32_t> row = grid.row(y);
    row[0] = y == 0 ? middle : step_from(grid.row(y - 1)[0], bins, random);
    for (size_t x = 1; x < width; ++x) row[x] = step_from(row[x - 1], bins, random);
  }
  return grid;
}

}  // namespace cudalabs::histogram
