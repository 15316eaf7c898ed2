#include "common/cpu/simd.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace cudalabs {
namespace {

Simd supported_level() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) return Simd::portable;
  const bool has_avx512 = __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq");
  return has_avx512 ? Simd::avx512 : Simd::avx2;
#else
  return Simd::portable;
#endif
}

Simd allowed_level() {
  const char *variable = std::getenv("CUDALABS_SIMD");
  const std::string_view name = variable != nullptr ? variable : "";
  if (name == "portable") return Simd::portable;
  return name == "avx2" ? Simd::avx2 : Simd::avx512;
}

}  // namespace

Simd simd_level() {
  static const Simd level = std::min(supported_level(), allowed_level());
  return level;
}

}  // namespace cudalabs
