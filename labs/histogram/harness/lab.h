// The histogram lab as the harness sees it.
#pragma once

#include "common/cli/entry_point.h"
#include "common/harness/exercise.h"
#include "histogram/harness/classic_input.h"
#include "opt_2dhisto.h"

namespace cudalabs::histogram {

constexpr size_t bin_count = size_t{HISTO_HEIGHT} * HISTO_WIDTH;
static_assert(HISTO_HEIGHT == 1 || HISTO_WIDTH == 1 << HISTO_LOG, "an ID must be its bin's number");

// One ID, with about 100 of each other ID scattered over it, or as many as fit. However large the
// grid, nearly every bin stays below 255 and so shows a lost count.
Grid revealing_lost_counts(Grid grid, Random &random);

inline Arguments arguments_of(const Grid &grid) {
  return {grid, grid.height, grid.width, grid.pitch, OutputArray<uint8_t>{"bins", {bin_count}}};
}
Rules rules();
Lab handout_lab();  // With only `opt` and the floor.
Lab lab();          // With every variant, and with `run`.

using cudalabs::on_gpu;
inline Variant on_gpu() {
  return on_gpu("opt", opt_2dhisto, opt_2dhisto_workspace_bytes, opt_2dhisto_prepare);
}

}  // namespace cudalabs::histogram
