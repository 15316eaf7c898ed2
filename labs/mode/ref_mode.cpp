#include "mode/ref_mode.h"

#include <algorithm>
#include <vector>

Mode ref_mode(const int32_t *values, size_t size) {
  std::vector<int32_t> sorted(values, values + size);
  std::sort(sorted.begin(), sorted.end());

  Mode mode{0, 0};
  uint64_t run = 0;
  for (size_t i = 0; i < size; ++i) {
    run = i > 0 && sorted[i] == sorted[i - 1] ? run + 1 : 1;
    if (run > mode.count) mode = {sorted[i], run};
  }
  return mode;
}
