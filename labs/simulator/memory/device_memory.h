// The card's memory, and the host memory that it can reach.
#pragma once

#include <deque>

#include "simulator/memory/region.h"

namespace cudalabs::sim {

class DeviceMemory {
 public:
  static constexpr size_t capacity = (size_t{4} << 30) - 4096;  // An offset fits in 32 bits.

  // Null if there is no room.
  Region *allocate(size_t bytes);
  // Pinned or managed memory, which has a host address. The host may write it at any time, so all
  // of it counts as defined.
  Region *allocate_on_host(size_t bytes);
  void free(Region &region);
  size_t free_bytes() const { return total_bytes - used_bytes_; }
  size_t total_bytes = capacity;

  // The region that an address is in or near, which may have been freed. Null if there is none.
  Region *find(uint64_t address);

 private:
  std::deque<Region> on_device_;  // By zone.
  std::map<uint64_t, std::unique_ptr<Region>> on_host_;
  size_t used_bytes_ = 0;
};

}  // namespace cudalabs::sim
