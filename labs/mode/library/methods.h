// The ways in which opt_mode finds a mode. Tests ask which of them a call has used.
#pragma once

#include <array>
#include <bitset>

namespace cudalabs::mode {

enum class Method { hashing, runs, favourite, range, wide_range, strays, half_sort, full_sort };
constexpr std::array method_names = {"hashing",    "runs",   "favourite", "range",
                                     "wide-range", "strays", "half-sort", "full-sort"};
using Methods = std::bitset<method_names.size()>;

}  // namespace cudalabs::mode
