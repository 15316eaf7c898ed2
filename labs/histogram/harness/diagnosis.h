// Tells the usual mistakes apart by the wrong bins that they give.
#pragma once

#include "histogram/harness/lab.h"

namespace cudalabs::histogram {

inline std::string diagnosis(const Arguments &of, std::span<const uint8_t> bins) {
  const std::span<const uint32_t> ids = view_as<uint32_t>(of.inputs[0]);
  const size_t height = of.sizes[0], pitch = of.sizes[2];
  // The counts of the first `width` IDs of each row, up to `size` in all, modulo `limit`.
  const auto counts = [&](size_t width, size_t size, uint64_t limit = UINT64_MAX) {
    std::vector<uint64_t> totals(bin_count);
    for (size_t y = 0; y < height && y * width < size; ++y) {
      for (const uint32_t id : ids.subspan(y * pitch, std::min(width, size - y * width)))
        ++totals[id];
    }
    for (uint64_t &total : totals) total = std::min<uint64_t>(total % limit, UINT8_MAX);
    return totals;
  };
  const auto fits = [&](auto... how) { return std::ranges::equal(bins, counts(how...)); };
  const size_t width = of.sizes[1], size = height * width;
  if (size > 1 << 28) return "";  // Each guess counts the input again.
  const char *rolled_over = ": a counter rolled over, where it should have stopped at 255";
  if (fits(width, size, 1 << 8) || fits(width, size, 1 << 16) || fits(width, size, 1 << 24))
    return rolled_over;
  if (fits(width, 0))
    return concat(": nothing was counted",
                  size < 1024 ? ", and so short an input is all tail" : "");
  const std::vector<uint64_t> gold = counts(width, size);
  // Counters of a byte that share a word carry into their neighbour.
  const size_t first_wrong = std::ranges::mismatch(bins, gold).in1 - bins.begin();
  if (gold[first_wrong] == UINT8_MAX &&
      bins[first_wrong] == counts(width, size, 1 << 8)[first_wrong])
    return rolled_over;
  if (!std::equal(bins.begin() + 1, bins.end(), gold.begin() + 1, std::less_equal())) return "";
  if (bins[0] > gold[0]) {
    return ": the padding, which is zeros, was probably counted; rows are `pitch` IDs apart, and "
           "only `width` of those are input";
  }
  for (const size_t step : {4, 32, 128, 256, 512, 1024}) {
    if (fits(width - width % step, size) || fits(width, size - size % step))
      return ": a tail was probably lost, the last IDs that do not fill a whole vector or block";
  }
  const auto is_right_or_full = [](uint8_t is, uint64_t should_be) {
    return is == should_be || should_be == UINT8_MAX;
  };
  if (std::ranges::equal(bins, gold, is_right_or_full))
    return ": only full bins are wrong, so a sum probably rolled over; clamp the total to 255";
  return ": counts were lost";  // If a race lost them, the simulator names its lines.
}

}  // namespace cudalabs::histogram
