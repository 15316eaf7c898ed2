#include "ref_2dhisto.h"

#include <algorithm>

int ref_2dhisto(uint32_t *input[], size_t height, size_t width,
                uint8_t bins[HISTO_HEIGHT * HISTO_WIDTH]) {
  std::fill_n(bins, HISTO_HEIGHT * HISTO_WIDTH, 0);

  for (size_t row = 0; row < height; ++row) {
    const uint32_t *ids = input[row];
    for (size_t column = 0; column < width; ++column) {
      const uint32_t id = ids[column];
      if (bins[id] < UINT8_MAX) ++bins[id];
    }
  }
  return 0;
}
