// The result of a search for the most frequent value.
#ifndef CUDALABS_MODAL_VALUE_H
#define CUDALABS_MODAL_VALUE_H

#include <cstdint>

namespace cudalabs {

struct Mode {
  int32_t value;
  uint64_t count;

  bool operator==(const Mode &other) const { return value == other.value && count == other.count; }
};

}  // namespace cudalabs

#ifndef CUDALABS_NO_GLOBAL_NAMES
using cudalabs::Mode;
#endif

#endif  // CUDALABS_MODAL_VALUE_H
