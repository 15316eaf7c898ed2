// What a simulated address looks like. Its top bits say what it points to, and each allocation and
// each shared variable lies in the middle of a wide empty zone. So an address that is out of bounds
// still tells what it was meant for, and the host cannot read device memory by mistake.
#pragma once

#include <cstdint>

namespace cudalabs::sim {

enum class Window : uint64_t { host, device, shared, local, parameters, code };

constexpr unsigned window_shift = 60;
constexpr uint64_t address_in(Window window, uint64_t offset) {
  return static_cast<uint64_t>(window) << window_shift | offset;
}
constexpr Window window_of(uint64_t address) { return Window{address >> window_shift}; }
constexpr uint64_t offset_in_window(uint64_t address) { return address % (1ULL << window_shift); }

// The zones. An address in shared memory must fit in 32 bits.
constexpr unsigned device_zone_shift = 36, shared_zone_shift = 24;
constexpr uint64_t middle_of_zone(uint64_t number, unsigned shift) {
  return (2 * number + 1) << (shift - 1);
}

}  // namespace cudalabs::sim
