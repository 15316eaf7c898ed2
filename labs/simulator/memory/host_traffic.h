// How much of the card's data has been put where the host can read it.
#pragma once

#include <map>

#include "simulator/memory/region.h"

namespace cudalabs::sim {

// The host's own reads cannot be seen. So what goes to pinned or managed memory counts as sent,
// unless a kernel reads it again: then that memory was only the kernels' scratch.
class HostTraffic {
 public:
  // For ordinary host memory, `region` is null.
  void add(const Region *region, uint64_t bytes) {
    uint64_t &unread = unread_[region != nullptr ? region->address : 0];
    unread = std::min(unread + bytes, region != nullptr ? region->bytes() : UINT64_MAX);
  }
  void take_back(const Region &region, uint64_t bytes) {
    const auto found = unread_.find(region.address);
    if (found != unread_.end()) found->second -= std::min(found->second, bytes);
  }

  uint64_t bytes() const {
    uint64_t total = 0;
    for (const auto &[address, unread] : unread_) total += unread;
    return total;
  }

 private:
  std::map<uint64_t, uint64_t> unread_;  // By the region's address.
};

}  // namespace cudalabs::sim
