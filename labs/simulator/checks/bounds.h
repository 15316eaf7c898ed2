// Reports of addresses that a thread may not use.
#pragma once

#include "simulator/checks/report.h"

namespace cudalabs::sim {

// In no region, or in one that has been `freed`.
[[noreturn]] void fail_on_stray_address(const Warp &warp, unsigned lane, uint64_t address, Use use,
                                        const Region *freed);
// Out of the `size` bytes of a region, or misaligned.
[[noreturn]] void fail_in_region(const Warp &warp, unsigned lane, uint64_t address, unsigned bytes,
                                 Use use, const Region &region, size_t size);
[[noreturn]] void fail_on_fragment_alignment(const Warp &warp);
[[noreturn]] void fail_on_read_only(const Warp &warp, unsigned lane, uint64_t address, Use use,
                                    const Region &region);

}  // namespace cudalabs::sim
