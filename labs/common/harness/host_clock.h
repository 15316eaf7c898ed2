// The host's clock.
#pragma once

#include <chrono>
#include <functional>

namespace cudalabs {

inline double microseconds_on_host(const std::function<void()> &work) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  work();
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

}  // namespace cudalabs
